//! The derives `Record` and `DeviceCopy`. Use them through `navray-core`, which documents both:
//!
//! ```
//! # use navray_core::DeviceCopy;
//! #[repr(C)]
//! #[derive(Clone, Copy, DeviceCopy)]
//! struct Limits {
//!     steps: u32,
//! }
//! ```

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Data, DeriveInput, Error, Fields, GenericParam, parse_macro_input, parse_quote};

/// Implements `Pod`, `Zeroable` and `DeviceCopy` for a `repr(C)` struct with no parameter or one
/// `R: Real`, and fails to compile if it has padding in either precision.
#[proc_macro_derive(Record)]
pub fn derive_record(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    record(&parse_macro_input!(input)).unwrap_or_else(Error::into_compile_error).into()
}

/// Implements `DeviceCopy` for a `repr(C)` struct or a `repr(u32)` enum whose fields all do.
#[proc_macro_derive(DeviceCopy)]
pub fn derive_device_copy(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    device_copy(&parse_macro_input!(input)).unwrap_or_else(Error::into_compile_error).into()
}

/// The path of `navray-core` from the crate being compiled, which may know only `navray`.
fn core_path() -> TokenStream {
    match (crate_name("navray-core"), crate_name("navray")) {
        (Ok(FoundCrate::Name(name)), _) => {
            let name = format_ident!("{name}");
            quote!(::#name)
        }
        (Err(_), Ok(FoundCrate::Name(name))) => {
            let name = format_ident!("{name}");
            quote!(::#name::core)
        }
        _ => quote!(::navray_core),
    }
}

fn require_fixed_layout(input: &DeriveInput) -> syn::Result<()> {
    let (accepted, advice): (&[&str], _) = match input.data {
        Data::Enum(_) => (&["u32"], "#[repr(u32)]"),
        _ => (&["C", "transparent"], "#[repr(C)]"),
    };
    let fixed = input
        .attrs
        .iter()
        .filter(|attribute| attribute.path().is_ident("repr"))
        .filter_map(|attribute| attribute.meta.require_list().ok())
        .flat_map(|list| list.tokens.clone())
        .any(|token| accepted.contains(&token.to_string().as_str()));
    if fixed {
        return Ok(());
    }
    let message = format!("add {advice}: the host and the GPU must agree on this type's layout");
    Err(Error::new_spanned(&input.ident, message))
}

fn record(input: &DeriveInput) -> syn::Result<TokenStream> {
    require_fixed_layout(input)?;
    let (core, name) = (core_path(), &input.ident);
    let Data::Struct(data) = &input.data else {
        return Err(Error::new_spanned(name, "a record must be a struct"));
    };
    let (generics, this, instances) = match input.generics.params.iter().collect::<Vec<_>>()[..] {
        [] => (quote!(), quote!(#name), vec![quote!()]),
        [GenericParam::Type(parameter)] => {
            let real = &parameter.ident;
            let instances = vec![quote!(type #real = f32;), quote!(type #real = f64;)];
            (quote!(<#real: #core::Real>), quote!(#name<#real>), instances)
        }
        _ => return Err(Error::new_spanned(name, "a record may be generic only over its scalar")),
    };
    let types: Vec<_> = data.fields.iter().map(|field| &field.ty).collect();
    let message =
        format!("{name} has padding in f32 or f64: reorder its fields or add a spare one");
    let check = quote! {
        assert!(size_of::<#this>() == 0 #(+ #core::macro_support::pod_size::<#types>())*, #message)
    };
    Ok(quote! {
        #(const _: () = { #instances #check };)*
        unsafe impl #generics #core::Zeroable for #this {}
        unsafe impl #generics #core::Pod for #this {}
        unsafe impl #generics #core::DeviceCopy for #this {}
    })
}

fn device_copy(input: &DeriveInput) -> syn::Result<TokenStream> {
    require_fixed_layout(input)?;
    let (core, name) = (core_path(), &input.ident);
    let variants: Vec<(TokenStream, &Fields)> = match &input.data {
        Data::Struct(data) => vec![(quote!(Self), &data.fields)],
        Data::Enum(data) => (data.variants.iter())
            .map(|syn::Variant { ident, fields, .. }| (quote!(Self::#ident), fields))
            .collect(),
        Data::Union(_) => return Err(Error::new_spanned(name, "a union cannot go to a device")),
    };
    let arms = variants.iter().map(|(path, fields)| {
        let members = fields.members();
        let values: Vec<_> = (0..fields.len()).map(|i| format_ident!("field{i}")).collect();
        quote!(#path { #(#members: #values),* } => true #(&& #core::DeviceCopy::lives_in(#values, space))*)
    });
    let mut generics = input.generics.clone();
    let predicates = &mut generics.make_where_clause().predicates;
    predicates.push(parse_quote!(Self: Copy + Send + Sync));
    for syn::Field { ty, .. } in variants.iter().flat_map(|(_, fields)| fields.iter()) {
        // Two bounds that differ only in a lifetime are ambiguous, so bound bare parameters alone.
        if input.generics.type_params().any(|parameter| parameter.ident == quote!(#ty).to_string())
        {
            predicates.push(parse_quote!(#ty: #core::DeviceCopy));
        }
    }
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    Ok(quote! {
        unsafe impl #impl_generics #core::DeviceCopy for #name #type_generics #where_clause {
            fn lives_in(&self, space: #core::Space) -> bool {
                match self { #(#arms,)* }
            }
        }
    })
}
