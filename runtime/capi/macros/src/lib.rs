//! The attribute that makes the library's C functions.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Error, FnArg, Ident, ItemFn, ReturnType, Type, parse_macro_input};

/// Exports a safe Rust function under its own name, at symbol version `ROCR_1`.
///
/// The C function converts its arguments from left to right through `Argument`, and the result through `Outcome`,
/// inside the panic boundary. A parameter of type `&Runtime` is not in the C signature: it gets the running runtime.
/// The build fails unless the C signature is the one that `hsa_sys` declares.
///
/// `#[entry_point(load)]`, `(store)`, `(silent_store)`, `(update)` and `(wait_any)` export one function for each
/// memory order that such an operation has, in both spellings. The body must serve the strongest.
///
/// `#[entry_point(makes)]` and `(heavy)` run inside the boundary's function of that name.
/// `#[entry_point(in_table)]` is not exported, since programs get it from an extension's table.
#[proc_macro_attribute]
pub fn entry_point(kind: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let kind = parse_macro_input!(kind as Option<Ident>);
    let function = parse_macro_input!(item as ItemFn);
    let suffixes: &[&str] = match kind.as_ref().map(Ident::to_string).as_deref() {
        None | Some("makes" | "heavy" | "in_table") => &[""],
        Some("load") => &["_relaxed", "_scacquire", "_acquire"],
        Some("store") => &["_relaxed", "_screlease", "_release"],
        Some("silent_store") => &["_relaxed", "_screlease"],
        Some("update") => &["_relaxed", "_scacquire", "_screlease", "_scacq_screl", "_acquire", "_release", "_acq_rel"],
        Some("wait_any") => &["_relaxed", "_scacquire"],
        Some(_) => return Error::new_spanned(kind, "no such kind of entry point").into_compile_error().into(),
    };
    let wrapper = kind.as_ref().filter(|_| suffixes == [""]);
    let exports =
        suffixes.iter().map(|suffix| export(&function, &format_ident!("{}{suffix}", function.sig.ident), wrapper));
    exports.collect::<TokenStream>().into()
}

fn export(function: &ItemFn, name: &Ident, wrapper: Option<&Ident>) -> TokenStream {
    let mut parameters = Vec::new();
    let mut arguments = Vec::new();
    for (index, input) in function.sig.inputs.iter().enumerate() {
        let FnArg::Typed(input) = input else {
            return Error::new_spanned(input, "an entry point is no method").into_compile_error();
        };
        let raw = format_ident!("argument{index}");
        let kind = &input.ty;
        if matches!(&**kind, Type::Reference(to) if matches!(&*to.elem, Type::Path(to) if to.path.is_ident("Runtime")))
        {
            arguments.push(quote!(&*::gangway_runtime::Runtime::current()?));
        } else {
            parameters.push(quote!(#raw: <#kind as crate::argument::Argument>::C));
            arguments.push(quote!(unsafe { <#kind as crate::argument::Argument>::from_c(#raw) }?));
        }
    }
    let result = match &function.sig.output {
        ReturnType::Default => quote!(()),
        ReturnType::Type(_, result) => quote!(#result),
    };
    let body = &function.sig.ident;
    let call = quote!(|| Ok(#body(#(#arguments),*)));
    let is_exported = wrapper.is_none_or(|wrapper| wrapper != "in_table");
    let call = match wrapper {
        Some(wrapper) if is_exported => quote!(|| crate::boundary::#wrapper(#call)),
        _ => call,
    };
    // The directive only works in the object file that defines the symbol, so it stands in the same module.
    let version = format!(".symver {name}, {name}@@@ROCR_1");
    let unmangled = is_exported.then(|| quote!(#[unsafe(no_mangle)]));
    let versioned = is_exported.then(|| quote!(::core::arch::global_asm!(#version);));
    quote! {
        #unmangled
        pub(crate) unsafe extern "C" fn #name(#(#parameters),*) -> <#result as crate::boundary::Outcome>::C {
            #[inline]
            #function
            crate::boundary::run::<#result>(#call)
        }
        #versioned
        const _: () = {
            let _same_signature = [#name, ::hsa_sys::#name];
        };
    }
}
