//! OpenCL C's `printf`. The C library converts each value, and its `stdout` gets a call's text in one piece.

mod format;
mod host;

use format::{Conversion, Kind};
use std::ffi::CStr;

/// Serves [`Request::Print`](gangway_code_object::abi::Request::Print).
///
/// # Safety
///
/// `format` is the address of a C string, and so is each value that it converts with `%s`, unless they are null.
/// At `values` are `count` words.
pub unsafe fn print(format: u64, values: u64, count: u64) -> u64 {
    let values = std::ptr::with_exposed_provenance::<u64>(values as usize);
    // SAFETY: the caller's promise.
    let values = (0..count as usize).map(|index| unsafe { values.add(index).read_unaligned() });
    let string = |address: u64| {
        // SAFETY: the caller's promise.
        (address != 0).then(|| unsafe { CStr::from_ptr(std::ptr::with_exposed_provenance(address as usize)) })
    };
    let text = string(format).and_then(|format| render(format.to_bytes(), values, string));
    if text.is_some_and(|text| host::write(&text)) { 0 } else { u64::MAX }
}

/// `None` if the format is bad, or asks for more values than there are.
fn render<'a>(
    mut format: &[u8],
    mut values: impl Iterator<Item = u64>,
    string: impl Fn(u64) -> Option<&'a CStr>,
) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    while let Some(&byte) = format.split_off_first() {
        if byte != b'%' || format::skip(&mut format, "%") {
            text.push(byte);
            continue;
        }
        let conversion = Conversion::parse(&mut format)?;
        for element in 0..conversion.elements {
            text.extend((element != 0).then_some(b','));
            let bits = values.next()?;
            let spare = 64 - conversion.bits;
            let value = match conversion.kind {
                Kind::Signed => host::Value::Long(((bits << spare) as i64) >> spare),
                Kind::Unsigned => host::Value::Long((bits << spare >> spare) as i64),
                Kind::Float => host::Value::Double(f64::from_bits(bits)),
                Kind::Character => host::Value::Character(bits as u8),
                Kind::String => host::Value::String(string(bits).unwrap_or(c"(null)")),
                Kind::Pointer => host::Value::Pointer(bits as usize),
            };
            text.extend(host::convert(&conversion, value)?);
        }
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    fn render(format: &str, values: &[u64]) -> Option<String> {
        let string = |address| (address != 0).then_some(c"text");
        super::render(format.as_bytes(), values.iter().copied(), string).map(|text| String::from_utf8(text).unwrap())
    }

    #[test]
    fn values_are_converted_as_opencl_says() {
        let floats = [1.0, -2.5, f64::INFINITY, 1e-5].map(f64::to_bits);
        let cases: &[(&str, &[u64], &str)] = &[
            ("100%% é\n", &[7], "100% é\n"),
            (
                "%d %u %ld %lx",
                &[0xffff_ffff, 0xffff_ffff, 0xffff_ffff, u64::MAX],
                "-1 4294967295 4294967295 ffffffffffffffff",
            ),
            ("%hhd %hhu %hi", &[0x1ff, 0x1ff, 0x8000], "-1 255 -32768"),
            ("%+05d|%-4d|% d|%.3d|%#o|%.d|", &[1, 2, 3, 4, 8, 0], "+0001|2   | 3|004|010||"),
            ("%#v4hhx", &[0xfa, 0xfb, 0xfc, 0xfd], "0xfa,0xfb,0xfc,0xfd"),
            ("%3v3hd %v2hli", &[0xffff, 1, 2, 0xffff_fffe, 3], " -1,  1,  2 -2,3"),
            ("%v16lu", &[9; 16], "9,9,9,9,9,9,9,9,9,9,9,9,9,9,9,9"),
            ("%2.2v4hlf", &floats, "1.00,-2.50,inf,0.00"),
            ("%a %.1E %F %lg", &floats, "0x1p+0 -2.5E+00 INF 1e-05"),
            ("%c%3c%c|%6.2s|%s|%p", &[0x141, 66, 0, 1, 0, 0xabc], "A  B\0|    te|(null)|0xabc"),
        ];
        for (format, values, expected) in cases {
            assert_eq!(render(format, values).as_deref(), Some(*expected), "{format}");
        }
        assert_eq!(render("%300d", &[1]), Some(format!("{:300}", 1)));
    }

    #[test]
    fn a_bad_format_gives_no_text() {
        for format in
            ["%", "%n", "%*d", "%5%", "%v5hld", "%vd", "%v2s", "%hld", "%ls", "%Lf", "%hhf", "%99999999999d", "%v8hld"]
        {
            assert_eq!(render(format, &[1; 5]), None, "{format}");
        }
    }
}
