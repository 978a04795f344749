//! Cuts a shader down to what one pipeline runs, before a driver sees it.
//!
//! A driver inlines every function before it drops the branches that a pipeline's constants rule out. Most of a mesh's
//! shader is such branches, so they would take most of the driver's time and memory.

use naga::back::PipelineConstants;
use naga::back::pipeline_constants::process_overrides;
use naga::compact::{KeepUnused, compact};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Block, Expression, Function, Handle, Literal, ShaderStage, Statement};

/// A shader with all of its entry points and overrides. Pipelines share it.
pub struct Module {
    source: String,
    /// This is `None` if the source has an error.
    parsed: Option<(naga::Module, ModuleInfo)>,
}

impl Module {
    pub fn new(source: String) -> Self {
        let parsed = naga::front::wgsl::parse_str(&source).ok().and_then(|module| {
            let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).ok()?;
            Some((module, info))
        });
        Self { source, parsed }
    }

    /// Returns one entry point with its overrides set, and without the code that it then cannot reach. Returns `None`
    /// if the source or the constants have an error.
    pub fn pruned(&self, entry: (ShaderStage, &str), constants: &PipelineConstants) -> Option<naga::Module> {
        let (module, info) = self.parsed.as_ref()?;
        let mut module = process_overrides(module, info, Some(entry), constants).ok()?.0.into_owned();
        let naga::Module { functions, entry_points, constants, global_expressions, .. } = &mut module;
        let value_of = |expression: &Expression| match *expression {
            Expression::Constant(constant) => as_bool(&global_expressions[constants[constant].init]),
            ref other => as_bool(other),
        };
        let functions = functions.iter_mut().map(|(_, function)| function);
        for Function { body, expressions, named_expressions, .. } in
            functions.chain(entry_points.iter_mut().map(|entry| &mut entry.function))
        {
            prune(body, &|condition| value_of(&expressions[condition]));
            // A name would keep its expression alive.
            named_expressions.clear();
        }
        compact(&mut module, KeepUnused::No);
        Some(module)
    }

    /// Returns the text of the whole shader, in which wgpu can find and report an error.
    pub fn source(&self) -> &str {
        &self.source
    }
}

fn as_bool(expression: &Expression) -> Option<bool> {
    if let Expression::Literal(Literal::Bool(value)) = *expression { Some(value) } else { None }
}

/// Replaces each `if` whose condition is known with the side that it takes, and drops whatever then follows a `return`.
fn prune(block: &mut Block, known: &impl Fn(Handle<Expression>) -> Option<bool>) {
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        match &mut statement {
            Statement::Block(inner) => prune(inner, known),
            Statement::If { accept, reject, .. } => [accept, reject].into_iter().for_each(|side| prune(side, known)),
            Statement::Switch { cases, .. } => cases.iter_mut().for_each(|case| prune(&mut case.body, known)),
            Statement::Loop { body, .. } => prune(body, known),
            _ => {}
        }
        match statement {
            Statement::If { condition, accept, .. } if known(condition) == Some(true) => block.extend_block(accept),
            Statement::If { condition, reject, .. } if known(condition) == Some(false) => block.extend_block(reject),
            other => block.push(other, span),
        }
        if let Some(Statement::Return { .. }) = block.last() {
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_functions_that_the_constants_can_reach_are_kept() {
        let source = "
            override steps: u32;
            var<private> total: f32;
            fn none() -> f32 { return 0.0; }
            fn few() -> f32 { return 1.0; }
            fn many() -> f32 { return 2.0; }
            fn chosen() -> f32 {
                if steps == 0u { return none(); }
                if total > 0.0 { if steps > 4u { return many(); } }
                return few();
            }
            @compute @workgroup_size(1) fn main() { total = chosen(); }";
        let module = Module::new(source.to_owned());
        let kept = |steps: f64| {
            let constants = [("steps".to_owned(), steps)].into_iter().collect();
            let pruned = module.pruned((ShaderStage::Compute, "main"), &constants).unwrap();
            Vec::from_iter(pruned.functions.iter().filter_map(|(_, function)| function.name.clone())).join(" ")
        };
        assert_eq!([0.0, 1.0, 5.0].map(kept), ["none chosen", "few chosen", "few many chosen"]);
    }
}
