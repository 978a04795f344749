//! Validates a material's WGSL on its own, so that an error has the user's own line number, and prepares it to be
//! joined to the renderer's shaders.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;

use naga::back::wgsl::{WriterFlags, write_string};
use naga::valid::{
    Capabilities, ExpressionError, FunctionError, ModuleInfo, ShaderStages, ValidationError, ValidationFlags, Validator,
};
use naga::{AddressSpace, Expression, Module, Span, Statement, Type, TypeInner};

use super::excerpt::point_at;
use crate::scene::MaterialShader;
use crate::{Error, ErrorKind, Result};

const HOOKS: &str = include_str!("../../shaders/lib/hooks.wgsl");
/// The types that `hooks.wgsl` declares for a material's shader to use.
const TYPES: [&str; 3] = ["Vertex", "Fragment", "Paint"];
/// The prefix that keeps the user's names apart from the renderer's, such as `hash` and `PI`.
const PREFIX: &str = "own_";
/// The stack size of the compiler's thread. The compiler recurses as deeply as an expression nests, and the largest
/// file may be one expression.
const STACK_BYTES: usize = 512 << 20;

/// A function that a material's shader may define.
struct Hook {
    name: &'static str,
    /// The types of the arguments, and then of the result.
    types: &'static [&'static str],
    stage: ShaderStages,
}

const DISPLACE: Hook = Hook { name: "displace", types: &["Vertex", "vec3f"], stage: ShaderStages::VERTEX };
const PAINT: Hook = Hook { name: "paint", types: &["Fragment", "Paint", "Paint"], stage: ShaderStages::FRAGMENT };

/// An error message, and its span in the source.
type Fault = (String, Span);

/// Validates and rewrites a material's shader, on a thread with a large stack.
pub fn compile(path: &Path, text: &str) -> Result<MaterialShader> {
    let outcome = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || translate(path, text));
        thread.ok().and_then(|thread| thread.join().ok())
    });
    let outcome = outcome.unwrap_or_else(|| Err(("the shader compiler failed".into(), Span::UNDEFINED)));
    outcome.map_err(|(cause, span)| {
        let error = Error::new(ErrorKind::File, format_args!("{cause:.600}"));
        match span.to_range() {
            Some(span) => point_at(error, path, text, span),
            None => error.at(path.display()),
        }
    })
}

fn translate(path: &Path, text: &str) -> Result<MaterialShader, Fault> {
    let built_in =
        |start: &str| HOOKS.split("\n\n").filter(|item| item.starts_with(start)).collect::<Vec<_>>().join("\n");
    // The built-in types come last, so that the user's lines keep their numbers.
    let source = format!("{text}\n{}", built_in("struct "));
    let mut module = naga::front::wgsl::parse_str(&source).map_err(|error| {
        // The error is placed at its first span in the user's text. If all its spans are in the built-in types, the
        // user's text ended too soon and the parser ran on into them.
        let mut spans = error.labels().map(|(span, _)| span);
        let own = error.labels().find(|(span, _)| span.to_range().is_some_and(|span| span.start < text.len()));
        match (own, spans.next()) {
            (None, Some(span)) => ("the file ends too soon; a `}` or `)` may be missing".into(), span),
            (own, _) => {
                let notes = error.notes().map(|note| format!("; {note}")).collect::<String>();
                (error.message().to_owned() + &notes, own.map_or(Span::UNDEFINED, |(span, _)| span))
            }
        }
    })?;
    check_declarations(&module)?;
    return_after_discards(&mut module);
    let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).map_err(|error| {
        let span = error.spans().last().map_or(Span::UNDEFINED, |(span, _)| *span);
        (in_plain_words(error.as_inner()), span)
    })?;
    let displaces = DISPLACE.is_in(&module, &info)?;
    let paints = PAINT.is_in(&module, &info)?;
    if !displaces && !paints {
        return Err(("a shader needs a function `displace`, `paint` or both".into(), Span::UNDEFINED));
    }
    prefix_names(&mut module);
    let mut source =
        write_string(&module, &info, WriterFlags::empty()).map_err(|error| (error.to_string(), Span::UNDEFINED))?;
    // A hook that the user did not write gets its default from `hooks.wgsl`.
    for (hook, _) in [(DISPLACE, displaces), (PAINT, paints)].iter().filter(|(_, is_there)| !is_there) {
        source += &built_in(&format!("fn {}(", hook.name));
    }
    check_readable(&source)?;
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&source);
    let may_read_time = text.contains("time");
    // The source is naga's own writing, so it has no comment in which the word could stand.
    let discards = source.contains("discard;");
    Ok(MaterialShader {
        hash,
        path: path.to_owned(),
        source: source.into(),
        displaces,
        paints,
        discards,
        may_read_time,
    })
}

/// Checks that naga can parse the WGSL that it wrote, as the device will have to. The writer puts brackets round every
/// operation, so a long expression can pass the parser's limit on nesting.
fn check_readable(written: &str) -> Result<(), Fault> {
    naga::front::wgsl::parse_str(written).map(drop).map_err(|error| {
        let advice = "if an expression is very long, split it with `let`";
        (format!("the shader compiler cannot take this ({}); {advice}", error.message()), Span::UNDEFINED)
    })
}

/// Rewords the validation errors that naga describes by its internal handles.
fn in_plain_words(error: &ValidationError) -> String {
    let ValidationError::Function { source, .. } = error else { return innermost(error) };
    match source {
        FunctionError::InvalidStoreTypes { .. } => "the two sides of the assignment have different types".into(),
        FunctionError::InvalidReturnType { expression: None, .. } => "the function can end with no `return`".into(),
        FunctionError::InvalidReturnType { .. } => "this is not of the type that the function returns".into(),
        FunctionError::Expression { source: ExpressionError::IndexOutOfBounds(_, index), .. } => {
            format!("index {index} is out of range")
        }
        other => innermost(other),
    }
}

fn innermost(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), innermost)
}

/// Adds a `return` to each function that ends in `discard`, because GLSL requires one even where it cannot be reached.
fn return_after_discards(module: &mut Module) {
    for (_, function) in module.functions.iter_mut() {
        if let (Some(result), Some(Statement::Kill)) = (&function.result, function.body.last()) {
            let value = Some(function.expressions.append(Expression::ZeroValue(result.ty), Span::UNDEFINED));
            function.body.push(Statement::Return { value }, Span::UNDEFINED);
        }
    }
}

/// Refuses resources, overrides and entry points, since nothing would bind, set or run them.
fn check_declarations(module: &Module) -> Result<(), Fault> {
    if let Some((handle, _)) = module.global_variables.iter().find(|(_, global)| global.space != AddressSpace::Private)
    {
        let cause = "a material's shader has no buffers or textures of its own; give it numbers by `params`";
        return Err((cause.into(), module.global_variables.get_span(handle)));
    }
    if let Some((handle, _)) = module.overrides.iter().next() {
        return Err(("nothing sets an `override`; use `const` or `params`".into(), module.overrides.get_span(handle)));
    }
    module.entry_points.first().map_or(Ok(()), |entry| {
        let cause = format!("`{}` is an entry point; write plain functions `displace` and `paint`", entry.name);
        Err((cause, entry.function.body.span_iter().next().map_or(Span::UNDEFINED, |(_, span)| *span)))
    })
}

impl Hook {
    /// Returns whether the module defines this hook, or an error if its signature or stage is wrong.
    fn is_in(&self, module: &Module, info: &ModuleInfo) -> Result<bool, Fault> {
        let found = module.functions.iter().find(|(_, function)| function.name.as_deref() == Some(self.name));
        let Some((handle, function)) = found else { return Ok(false) };
        let types = function.arguments.iter().map(|argument| argument.ty).chain(function.result.iter().map(|of| of.ty));
        let names = types.map(|ty| match &module.types[ty] {
            Type { inner: TypeInner::Vector { size: naga::VectorSize::Tri, scalar: naga::Scalar::F32 }, .. } => "vec3f",
            other => other.name.as_deref().unwrap_or_default(),
        });
        let cause = if function.result.is_none() || !names.eq(self.types.iter().copied()) {
            let line = HOOKS.lines().find(|line| line.starts_with(&format!("fn {}(", self.name)));
            format!("it must be `{}`", line.unwrap_or_default().trim_end_matches(" {"))
        } else if !info[handle].available_stages.contains(self.stage) {
            format!("`{}` uses something that its stage lacks, such as `discard` or `dpdx` on a vertex", self.name)
        } else {
            return Ok(true);
        };
        Err((cause, module.functions.get_span(handle)))
    }
}

/// Adds `PREFIX` to each module-level name that the user declared, except the hooks.
fn prefix_names(module: &mut Module) {
    let prefix = |name: &mut Option<String>| {
        let is_built_in = |name: &str| TYPES.contains(&name) || name == DISPLACE.name || name == PAINT.name;
        if let Some(name) = name.as_mut().filter(|name| !is_built_in(name)) {
            name.insert_str(0, PREFIX);
        }
    };
    module.functions.iter_mut().for_each(|(_, function)| prefix(&mut function.name));
    module.constants.iter_mut().for_each(|(_, constant)| prefix(&mut constant.name));
    module.global_variables.iter_mut().for_each(|(_, global)| prefix(&mut global.name));
    let structs = module.types.iter().filter(|(_, ty)| matches!(ty.inner, TypeInner::Struct { .. }));
    for (handle, mut ty) in structs.map(|(handle, ty)| (handle, ty.clone())).collect::<Vec<_>>() {
        let is_predeclared = module.special_types.predeclared_types.values().any(|&known| known == handle);
        prefix(&mut ty.name);
        if !is_predeclared && ty != module.types[handle] {
            module.types.replace(handle, ty);
        }
    }
}
