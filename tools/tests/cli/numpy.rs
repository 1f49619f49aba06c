//! `.npy` files, to and from real NumPy.

use crate::sandbox::Sandbox;

/// A kernel with this many buffers, which it leaves alone.
fn idle(sandbox: &Sandbox, count: usize) {
    let parameters = Vec::from_iter((0..count).map(|index| format!("kernarg_u64 %x{index}"))).join(", ");
    sandbox.module("idle", &format!("prog kernel &idle({parameters}) {{ ret; }};"));
}

#[test]
fn arrays_of_every_type_and_shape_come_back_as_they_were() {
    const ARRAYS: &str = "
numbers = np.arange(24).reshape(2, 3, 4) * 5 - 9
types = 'bool u1 u2 u4 u8 i1 i2 i4 i8 f2 f4 f8 c8 c16 >u2 >i8 >f4 >c16 longdouble S3'.split()
arrays = [numbers.astype(ty) for ty in types]
arrays += [numbers.T, np.asfortranarray(numbers.astype('>f8')), np.float32(7), np.zeros((0, 3)), np.zeros((3, 0)).T]
records = [('x', 'u1'), ('v', 'f4', (3,))]
arrays += [np.ones(5, np.dtype(records, align=align)) for align in (False, True)]
arrays += [numbers * (1 + 2j), numbers, numbers]
assert len(arrays) == 30
";
    let sandbox = Sandbox::empty();
    idle(&sandbox, 30);
    sandbox.python(&format!(
        "{ARRAYS}
for index, array in enumerate(arrays):
    with open(f'é {{index}}.npy', 'wb') as file:
        np.lib.format.write_array(file, np.asanyarray(array), {{28: (2, 0), 29: (3, 0)}}.get(index))"
    ));
    let words: String = (0..30).map(|index| format!(" 'é {index}.npy' -o x{index}={index}.npy")).collect();
    sandbox.ok(&format!("gangway run idle.hsail --grid 1{words}"));
    sandbox.python(&format!(
        "{ARRAYS}
for index, array in enumerate(arrays):
    back = np.load(f'{{index}}.npy')
    assert back.shape == array.shape and np.array_equal(back, array), index
    assert back.dtype == (array.dtype if array.dtype.isnative else array.dtype.newbyteorder()), index"
    ));
}

#[test]
fn a_kernel_sees_the_array_that_numpy_shows_and_can_update_its_file() {
    let sandbox = Sandbox::new();
    let arrays = "a = np.arange(12, dtype='f4').reshape(3, 4).T; b = np.linspace(0, 1, 12).astype('>f4').reshape(4, 3)";
    sandbox.python(&format!(
        "{arrays}\nnp.save('a.npy', a); np.save('b.npy', b); np.save('kept.npy', np.ones((4, 3), 'f4'))"
    ));
    sandbox.ok("chmod 600 kept.npy && ln -s kept.npy sum.npy");
    sandbox.ok("gangway run vector_add.hsail --grid 12 sum.npy a.npy <(cat b.npy) --save sum=sum.npy -o a=/dev/null");
    sandbox.python(&format!("{arrays}\nassert np.array_equal(np.load('kept.npy'), a + b)"));
    assert_eq!(sandbox.ok("stat -c '%F %a' kept.npy sum.npy"), "regular file 600\nsymbolic link 777\n");
}

#[test]
fn random_buffers_are_uniform_and_follow_the_seed() {
    let sandbox = Sandbox::empty();
    idle(&sandbox, 5);
    for (folder, seed) in [("a", ""), ("b", "--seed 0"), ("c", "--seed 1")] {
        let saves: String = (0..5).map(|index| format!(" -o x{index}={folder}/{index}.npy")).collect();
        let values = "random:f32 random:f32 random:f16:-1..1 random:s8:100x200:-3..4 random:u64";
        sandbox.ok(&format!("mkdir {folder} && gangway run idle.hsail --grid 200x100 {values} {seed}{saves}"));
    }
    sandbox.python(
        "a, b, c = ([np.load(f'{folder}/{index}.npy') for index in range(5)] for folder in 'abc')
assert all(x.shape == (100, 200) and np.array_equal(x, y) and not np.array_equal(x, z) for x, y, z in zip(a, b, c))
assert [x.dtype for x in a] == ['f4', 'f4', 'f2', 'i1', 'u8'] and not np.array_equal(a[0], a[1])
assert 0 <= a[0].min() and a[0].max() < 1 and abs(a[0].mean() - 0.5) < 0.01
assert -1 <= a[2].min() < -0.99 and 0.99 < a[2].max() < 1
assert list(np.unique(a[3])) == list(range(-3, 4)) and abs((a[4] / 2.0**64).mean() - 0.5) < 0.01",
    );
}

#[test]
fn a_file_that_cannot_be_a_buffer_is_refused() {
    let sandbox = Sandbox::empty();
    idle(&sandbox, 1);
    sandbox.python(
        "np.save('good.npy', np.arange(10, dtype='f4'))
good = open('good.npy', 'rb').read()
damaged = {'short': good[:-1], 'long': good + b'x', 'cut': good[:30], 'empty': b'', 'text': b'1,2,3'}
damaged |= {'key': good.replace(b'descr', b'dascr'), 'type': good.replace(b'<f4', b'<q4')}
for name, text in {'deep': b'[' * 40 + b']' * 40, 'deeper': b'(' * 10**6, 'sets': b'{' * 13 + b'1' + b'}' * 13}.items():
    damaged[name] = b'\\x93NUMPY\\2\\0' + len(text).to_bytes(4, 'little') + text
for name, data in damaged.items():
    open(f'{name}.npy', 'wb').write(data)
header = {'descr': '<f4', 'fortran_order': False, 'shape': (2**40,) * 3}
np.lib.format.write_array_header_1_0(open('huge.npy', 'wb'), header)
np.save('objects.npy', np.array([{}]))
np.save('big.npy', np.zeros(2, [('x', '>f4')]))
np.save('records.npy', np.zeros(2, [('x\\'' + '(' * 20, [('y', [('z', 'f4', 2)])])]))
np.savez('archive.npz', a=[1])",
    );
    let good = sandbox.read("good.npy");
    for (file, words) in [
        ("short.npy", "promises 40 bytes of data, and it has 39"),
        ("long.npy", "promises 40 bytes of data, and it has 41"),
        ("cut.npy", "header is damaged"),
        ("key.npy", "header is damaged"),
        ("type.npy", "header is damaged"),
        ("deep.npy", "nested too deeply"),
        ("deeper.npy", "nested too deeply"),
        ("sets.npy", "header is damaged"),
        ("huge.npy", "shape is too large"),
        ("empty.npy", "no .npy file"),
        ("text.npy", "no .npy file"),
        ("objects.npy", "Python objects"),
        ("big.npy", "big-endian"),
        ("archive.npz", "numpy.save"),
        ("missing.npy", "No such file"),
    ] {
        let message = sandbox.refused(&format!("gangway run idle.hsail --grid 1 {file} -o x0=good.npy"), 1, words);
        assert!(message.contains(file) && message.lines().count() == 1, "{message}");
    }
    sandbox.refused("gangway run idle.hsail --grid 1 records.npy -o x0=good.npy -p x0", 2, "can only be saved");
    assert_eq!(sandbox.read("good.npy"), good);
}
