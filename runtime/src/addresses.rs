//! Variables whose initial values hold the addresses of variables.

use crate::{Error, Result};
use gangway_code_object::Variable;

pub fn check(variables: &[Variable]) -> Result<()> {
    let is_sound = |variable: &Variable| {
        variable.addresses.iter().all(|&(offset, target)| {
            let is_inside = offset.checked_add(size_of::<u64>() as u64).is_some_and(|end| end <= variable.size);
            variable.definition.is_some() && is_inside && (target as usize) < variables.len()
        })
    };
    variables.iter().find(|variable| !is_sound(variable)).map_or(Ok(()), |Variable { symbol, .. }| {
        Err(Error::INVALID_CODE_OBJECT.because(format_args!("the variable {symbol} has an address that does not fit")))
    })
}

/// # Safety
///
/// The variables have passed [`check`], each has its memory at its entry of `places`, and nothing else uses that yet.
pub unsafe fn apply(variables: &[Variable], places: &[u64]) {
    for (variable, place) in variables.iter().zip(places) {
        for &(offset, target) in &variable.addresses {
            let word = std::ptr::with_exposed_provenance_mut::<u64>((place + offset) as usize);
            // SAFETY: the caller's promise.
            unsafe { word.write_unaligned(word.read_unaligned().wrapping_add(places[target as usize])) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gangway_code_object::{Allocation, ByteBuf, SymbolName, VariableSegment};

    fn variable(addresses: &[(u64, u32)]) -> Variable {
        Variable {
            symbol: SymbolName { module: None, name: "&table".into() },
            visible: true,
            segment: VariableSegment::Global,
            allocation: Allocation::Agent,
            size: 16,
            alignment: 8,
            is_const: false,
            definition: Some(ByteBuf::new()),
            addresses: addresses.into(),
        }
    }

    #[test]
    fn an_address_is_inside_a_definition_and_names_a_variable() {
        assert_eq!(check(&[variable(&[(0, 0), (8, 1)]), variable(&[(3, 0)])]), Ok(()));
        let declared = Variable { definition: None, ..variable(&[(0, 0)]) };
        for bad in [variable(&[(9, 0)]), variable(&[(u64::MAX, 0)]), variable(&[(0, 1)]), declared] {
            assert_eq!(check(&[bad]).unwrap_err().status(), Error::INVALID_CODE_OBJECT.status());
        }
    }
}
