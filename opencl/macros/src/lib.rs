//! The attribute that makes the driver's C functions.

use proc_macro::TokenStream;
use quote::{format_ident, quote};
use syn::{Error, FnArg, ItemFn, ReturnType, Type, parse_macro_input};

/// Makes a C function of a Rust function, under the same name and with no export.
///
/// The C function converts its arguments from left to right, inside the panic boundary. A parameter stands for one C
/// parameter (`Argument`), unless its type is one of those that stand for two (`Pair`) or three (`Triple`).
/// A function that returns `Created` gets `errcode_ret` as its last parameter.
#[proc_macro_attribute]
pub fn entry_point(_: TokenStream, item: TokenStream) -> TokenStream {
    let function = parse_macro_input!(item as ItemFn);
    let mut parameters = Vec::new();
    let mut arguments = Vec::new();
    for (index, input) in function.sig.inputs.iter().enumerate() {
        let FnArg::Typed(input) = input else {
            return Error::new_spanned(input, "an entry point is no method").into_compile_error().into();
        };
        let kind = &input.ty;
        let (conversion, parts) = match name_of(kind).as_str() {
            "List" | "Callback" | "Pattern" | "Pitches" => {
                (quote!(<#kind as crate::api::argument::Pair>), &["A", "B"][..])
            }
            "Events" | "Info" | "Listing" => (quote!(<#kind as crate::api::argument::Triple>), &["A", "B", "C"][..]),
            _ => (quote!(<#kind as crate::api::argument::Argument>), &["C"][..]),
        };
        let raw = Vec::from_iter((0..parts.len()).map(|part| format_ident!("argument{index}_{part}")));
        let parts = parts.iter().map(|part| format_ident!("{part}"));
        parameters.extend(raw.iter().zip(parts).map(|(raw, part)| quote!(#raw: #conversion::#part)));
        arguments.push(quote!(#conversion::from_c(#(#raw),*)?));
    }
    let ReturnType::Type(_, result) = &function.sig.output else {
        return Error::new_spanned(function.sig, "an entry point has a result").into_compile_error().into();
    };
    let name = &function.sig.ident;
    let boundary = match name_of(result).as_str() {
        "Created" => quote!(make),
        _ => quote!(run),
    };
    let call = quote!(crate::api::boundary::#boundary(|| unsafe { #name(#(#arguments),*) }));
    let (c_result, body) = if name_of(result) == "Created" {
        parameters.push(quote!(status: *mut ::opencl_sys::cl_int));
        (
            quote!(*mut ::core::ffi::c_void),
            quote!(let made = #call; unsafe { crate::api::boundary::hand_out(made, status) }),
        )
    } else {
        (quote!(<#result as crate::api::boundary::Outcome>::C), quote!(crate::api::boundary::Outcome::into_c(#call)))
    };
    let documents = &function.attrs;
    quote! {
        #(#documents)*
        #[allow(non_snake_case, unused_unsafe, clippy::too_many_arguments)]
        pub(crate) unsafe extern "C" fn #name(#(#parameters),*) -> #c_result {
            #[inline]
            #function
            #body
        }
    }
    .into()
}

fn name_of(kind: &Type) -> String {
    let Type::Path(kind) = kind else { return String::new() };
    kind.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
}
