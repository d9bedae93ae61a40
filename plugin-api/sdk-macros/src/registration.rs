//! `#[pass]` and `#[analysis]`: the function stays as it is, and is registered beside it.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Ident, LitStr, Token, Visibility};

use crate::{kebab_case, summary};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Pass,
    Analysis,
}

pub(crate) fn expand(
    role: Role,
    arguments: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    let item = TokenStream::from(item);
    let registration = register(role, arguments.into(), item.clone())
        .unwrap_or_else(syn::Error::into_compile_error);
    quote!(#item #registration).into()
}

fn register(role: Role, arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let (attributes, function) = read_function.parse2(item)?;
    let mut name = kebab_case(&function);
    let mut plugin = quote!(::core::env!("CARGO_PKG_NAME"));
    let mut version = quote!(::core::env!("CARGO_PKG_VERSION"));
    let mut required = false;
    let mut dependence = quote!(Anything);
    let read_argument = syn::meta::parser(|argument| {
        match argument.path.require_ident()?.to_string().as_str() {
            "name" => name = read_name(argument.value()?)?,
            "plugin" => plugin = read_name(argument.value()?).map(|name| quote!(#name))?,
            "version" => {
                version = argument
                    .value()?
                    .parse::<LitStr>()
                    .map(|text| quote!(#text))?
            }
            "required" if role == Role::Pass => required = true,
            "depends_on" if role == Role::Analysis => {
                dependence = argument
                    .value()?
                    .parse::<Ident>()
                    .map(|case| quote!(#case))?;
            }
            _ if role == Role::Pass => {
                return Err(argument.error("expected `name`, `required`, `plugin` or `version`"));
            }
            _ => return Err(argument.error("expected `name`, `depends_on`, `plugin` or `version`")),
        }
        Ok(())
    });
    read_argument.parse2(arguments)?;

    let description = summary(&attributes).replace('\0', "");
    let private = quote!(::passloom_sdk::__private);
    let entry = match role {
        Role::Pass => quote!(#private::Entry::pass(#name, #required, &#function)),
        Role::Analysis => {
            quote!(#private::Entry::analysis(#name, ::passloom_sdk::Dependence::#dependence, &#function))
        }
    };
    Ok(quote!(::passloom_sdk::__register!(#entry, #plugin, #version, #name, #description);))
}

/// Only the attributes and the name are read, so that the body may hold any syntax.
fn read_function(input: ParseStream<'_>) -> syn::Result<(Vec<Attribute>, Ident)> {
    let attributes = input.call(Attribute::parse_outer)?;
    input.parse::<Visibility>()?;
    input.parse::<Token![fn]>()?;
    let name = input.parse()?;
    while input.parse::<Option<TokenTree>>()?.is_some() {}
    Ok((attributes, name))
}

fn read_name(input: ParseStream<'_>) -> syn::Result<String> {
    let literal: LitStr = input.parse()?;
    let name = literal.value();
    if name.is_empty()
        || !name
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter))
    {
        return Err(syn::Error::new(
            literal.span(),
            "a name is made of letters, digits, `-` and `_`",
        ));
    }
    Ok(name)
}
