//! `#[options]`: derives serde's traits, the defaults, and the description that the host shows.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DataEnum, DataStruct, DeriveInput, Fields, FieldsNamed, Ident};

use crate::{kebab_case, summary};

pub(crate) fn expand(mut item: DeriveInput) -> syn::Result<TokenStream> {
    let name = item.ident.clone();
    let (attributes, implementation) = match &mut item.data {
        Data::Struct(DataStruct {
            fields: Fields::Named(fields),
            ..
        }) => (
            quote!(#[serde(default, deny_unknown_fields)]),
            for_struct(&name, fields)?,
        ),
        Data::Enum(choices) => (
            quote!(#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]),
            for_enum(&name, choices)?,
        ),
        _ => {
            return Err(syn::Error::new(
                name.span(),
                "options are a struct with named fields, or an enum of choices",
            ));
        }
    };
    Ok(quote! {
        #[derive(::passloom_sdk::serde::Serialize, ::passloom_sdk::serde::Deserialize)]
        #[serde(crate = "::passloom_sdk::serde", rename_all = "kebab-case")]
        #attributes
        #item
        #implementation
    })
}

fn for_struct(name: &Ident, fields: &mut FieldsNamed) -> syn::Result<TokenStream> {
    let (mut defaults, mut declarations) = (Vec::new(), Vec::new());
    for field in &mut fields.named {
        let mut default = quote!(::core::default::Default::default());
        for attribute in field
            .attrs
            .extract_if(.., |attribute| attribute.path().is_ident("default"))
        {
            let tokens = attribute.meta.require_list()?.tokens.clone();
            let is_text = syn::parse2::<syn::LitStr>(tokens.clone()).is_ok();
            default = if is_text {
                quote!(::core::convert::From::from(#tokens))
            } else {
                tokens
            };
        }
        let identifier = field.ident.as_ref().expect("the fields are named");
        let (option, description) = (kebab_case(identifier), summary(&field.attrs));
        defaults.push(quote!(#identifier: #default));
        declarations.push(quote!(::passloom_sdk::__private::declare_option(#option, #description, &defaults.#identifier);));
    }
    Ok(quote! {
        impl ::core::default::Default for #name {
            fn default() -> Self {
                Self { #(#defaults),* }
            }
        }

        impl ::passloom_sdk::PassOptions for #name {
            #[allow(unused_variables)]
            fn declare() {
                let defaults = <Self as ::core::default::Default>::default();
                #(#declarations)*
            }
        }
    })
}

fn for_enum(name: &Ident, choices: &DataEnum) -> syn::Result<TokenStream> {
    if let Some(choice) = choices
        .variants
        .iter()
        .find(|choice| !matches!(choice.fields, Fields::Unit))
    {
        return Err(syn::Error::new(
            choice.ident.span(),
            "a choice holds no data",
        ));
    }
    let choices = choices.variants.iter().map(|choice| &choice.ident);
    Ok(quote! {
        impl ::passloom_sdk::OptionValue for #name {
            fn schema() -> ::passloom_sdk::__private::Json {
                ::passloom_sdk::__private::schema_of_choices(&[#(Self::#choices),*])
            }
        }
    })
}
