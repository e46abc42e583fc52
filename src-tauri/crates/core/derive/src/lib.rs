//! `#[derive(Arguments)]`, which `deskhand-tool` exports and documents.
//!
//! The kinds are an attribute, and not a wrapper type around each field, so that a tool's own code
//! goes on reading plain strings and numbers. A field that has none must be of a type that
//! implements the trait, and text does not.

use proc_macro::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Data, DeriveInput, Error, Field, Ident, LitStr, ext::IdentExt, spanned::Spanned};

#[proc_macro_derive(Arguments, attributes(kinds))]
pub fn derive(input: TokenStream) -> TokenStream {
    let expanded = syn::parse(input).and_then(expand);
    expanded.unwrap_or_else(|error| error.into_compile_error().into())
}

fn expand(input: DeriveInput) -> syn::Result<TokenStream> {
    let mut declared: Vec<(Ident, Ident)> = Vec::new();
    for list in input.attrs.iter().filter(|it| it.path().is_ident("kinds")) {
        list.parse_nested_meta(|pair| {
            declared.push((pair.path.require_ident()?.clone(), pair.value()?.parse()?));
            Ok(())
        })?;
    }
    for list in input.attrs.iter().filter(|it| it.path().is_ident("serde")) {
        if list
            .meta
            .require_list()?
            .tokens
            .to_string()
            .contains("rename_all")
        {
            let advice = "kinds do not follow `rename_all`: put `rename` on each field";
            return Err(Error::new(list.span(), advice));
        }
    }
    let mut lines = Vec::new();
    let Data::Struct(data) = &input.data else {
        let advice = "give the field that has this type a kind instead";
        return Err(Error::new(input.ident.span(), advice));
    };
    for field in &data.fields {
        let is_its = |(name, _): &mut (Ident, Ident)| Some(&*name) == field.ident.as_ref();
        let (kind, of) = (declared.extract_if(.., is_its).last(), &field.ty);
        let kinds = quote_spanned!(of.span()=> <#of as deskhand_tool::Arguments>::kinds);
        for name in names(field)? {
            let at = quote!([at, #name].join(".").trim_matches('.'));
            lines.push(match &kind {
                Some((_, kind)) => quote!(all.insert(#at.into(), deskhand_tool::Kind::#kind);),
                None => quote!(#kinds(#at, all);),
            });
        }
    }
    if let Some((name, _)) = declared.first() {
        return Err(Error::new(name.span(), "there is no such field"));
    }
    let name = &input.ident;
    let implementation = quote! {
        impl deskhand_tool::Arguments for #name {
            fn kinds(at: &str, all: &mut deskhand_tool::Kinds) { #(#lines)* }
        }
    };
    Ok(implementation.into())
}

/// All by which serde takes the field. A wrapper's has none, and nor has one that is flattened.
fn names(field: &Field) -> syn::Result<Vec<String>> {
    let own = field.ident.as_ref().map(|name| name.unraw().to_string());
    let mut names = vec![own.unwrap_or_default()];
    for list in field.attrs.iter().filter(|it| it.path().is_ident("serde")) {
        list.parse_nested_meta(|option| {
            if option.path.is_ident("flatten") {
                names[0].clear();
            }
            let Ok(value) = option.value() else {
                return Ok(());
            };
            let value = value.parse::<LitStr>()?.value();
            if option.path.is_ident("rename") {
                names[0] = value;
            } else if option.path.is_ident("alias") {
                names.push(value);
            }
            Ok(())
        })?;
    }
    Ok(names)
}
