//! The symbols of executables and of code objects.

use crate::argument::{Array, Out, Value, require};
use crate::callback::Visitor;
use crate::{entry_point, handles};
use gangway_code_object::{Allocation, Kernel, Variable, VariableSegment};
use gangway_runtime::{AgentId, CodeSymbol, Error, Executable, HeldCode, Item, Result, Runtime, Symbol};
use hsa_sys::*;
use std::ffi::c_void;
use std::sync::Arc;

type SymbolVisitor = Visitor<(hsa_executable_t, hsa_executable_symbol_t)>;

#[entry_point]
fn hsa_executable_get_symbol(
    executable: Arc<Executable>,
    module: Option<String>,
    name: String,
    agent: hsa_agent_t,
    _call_convention: i32,
    symbol: Out<hsa_executable_symbol_t>,
) -> Result<()> {
    // For a variable of program allocation the agent may be anything.
    let handle = executable.find(module.as_deref(), &name, handles::find_agent(agent).ok())?;
    symbol.set(hsa_executable_symbol_t { handle })
}

#[entry_point]
fn hsa_executable_get_symbol_by_name(
    executable: Arc<Executable>,
    name: String,
    agent: Array<hsa_agent_t>,
    symbol: Out<hsa_executable_symbol_t>,
) -> Result<()> {
    let agent = agent.first().map(handles::find_agent).transpose()?;
    symbol.set(hsa_executable_symbol_t { handle: executable.find(None, &name, agent)? })
}

fn symbols(
    runtime: &Runtime,
    executable: hsa_executable_t,
    select: impl Fn(&Symbol) -> bool,
) -> Result<impl Iterator<Item = hsa_executable_symbol_t>> {
    let handles = runtime.executables.get(executable.handle)?.symbols(select);
    Ok(handles.into_iter().map(|handle| hsa_executable_symbol_t { handle }))
}

#[entry_point]
fn hsa_executable_iterate_symbols(
    runtime: &Runtime,
    executable: hsa_executable_t,
    callback: SymbolVisitor,
    data: *mut c_void,
) -> Result<()> {
    callback.visit(symbols(runtime, executable, |_| true)?.map(|symbol| (executable, symbol)), data)
}

#[entry_point]
fn hsa_executable_iterate_program_symbols(
    runtime: &Runtime,
    executable: hsa_executable_t,
    callback: SymbolVisitor,
    data: *mut c_void,
) -> Result<()> {
    let symbols = symbols(runtime, executable, |symbol| symbol.agent.is_none())?;
    callback.visit(symbols.map(|symbol| (executable, symbol)), data)
}

#[entry_point]
fn hsa_executable_iterate_agent_symbols(
    runtime: &Runtime,
    executable: hsa_executable_t,
    agent: AgentId,
    callback: Visitor<(hsa_executable_t, hsa_agent_t, hsa_executable_symbol_t)>,
    data: *mut c_void,
) -> Result<()> {
    let symbols = symbols(runtime, executable, |symbol| symbol.agent == Some(agent))?;
    callback.visit(symbols.map(|symbol| (executable, handles::agent(agent), symbol)), data)
}

#[entry_point]
fn hsa_executable_symbol_get_info(
    symbol: Arc<Symbol>,
    attribute: hsa_executable_symbol_info_t,
    value: Value,
) -> Result<()> {
    get_info(&symbol, attribute, value)
}

#[entry_point]
fn hsa_code_object_get_symbol(code: Arc<HeldCode>, name: String, symbol: Out<hsa_code_symbol_t>) -> Result<()> {
    symbol.set(hsa_code_symbol_t { handle: code.find(None, &name)? })
}

#[entry_point]
fn hsa_code_object_get_symbol_from_name(
    code: Arc<HeldCode>,
    module: Option<String>,
    name: String,
    symbol: Out<hsa_code_symbol_t>,
) -> Result<()> {
    symbol.set(hsa_code_symbol_t { handle: code.find(module.as_deref(), &name)? })
}

#[entry_point]
fn hsa_code_object_iterate_symbols(
    runtime: &Runtime,
    code: hsa_code_object_t,
    callback: Visitor<(hsa_code_object_t, hsa_code_symbol_t)>,
    data: *mut c_void,
) -> Result<()> {
    let held = runtime.code_objects.get(code.handle)?;
    callback.visit(held.symbols().map(|handle| (code, hsa_code_symbol_t { handle })), data)
}

/// Its attributes are the first of an executable's symbol, under the same numbers.
#[entry_point]
fn hsa_code_symbol_get_info(symbol: Arc<CodeSymbol>, attribute: hsa_code_symbol_info_t, value: Value) -> Result<()> {
    require(attribute <= HSA_CODE_SYMBOL_INFO_KERNEL_CALL_CONVENTION)?;
    get_info(&symbol.0, attribute, value)
}

fn get_info(symbol: &Symbol, attribute: hsa_executable_symbol_info_t, value: Value) -> Result<()> {
    let name = &symbol.name().name;
    let module = symbol.name().module.as_deref();
    let (kind, kernel, variable) = match symbol.item() {
        Item::Kernel(kernel) => (HSA_SYMBOL_KIND_KERNEL, Some(kernel), None),
        Item::Function(_) => (HSA_SYMBOL_KIND_INDIRECT_FUNCTION, None, None),
        Item::Variable(variable) => (HSA_SYMBOL_KIND_VARIABLE, None, Some(variable)),
    };
    // Programs ask for attributes of another kind of symbol too. Those are undefined, and read as zero.
    let of_kernel = |get: fn(&Kernel) -> u32| kernel.map_or(0, get);
    let of_variable = |get: fn(&Variable) -> u32| variable.map_or(0, get);
    match attribute {
        HSA_EXECUTABLE_SYMBOL_INFO_TYPE => value.set::<u32>(kind),
        HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH => value.set::<u32>(name.len() as u32),
        HSA_EXECUTABLE_SYMBOL_INFO_NAME => value.set_bytes(name.as_bytes()),
        HSA_EXECUTABLE_SYMBOL_INFO_MODULE_NAME_LENGTH => value.set::<u32>(module.map_or(0, str::len) as u32),
        HSA_EXECUTABLE_SYMBOL_INFO_MODULE_NAME => value.set_bytes(module.unwrap_or_default().as_bytes()),
        HSA_EXECUTABLE_SYMBOL_INFO_AGENT => {
            value.set::<hsa_agent_t>(symbol.agent.map(handles::agent).unwrap_or_default())
        }
        HSA_EXECUTABLE_SYMBOL_INFO_LINKAGE => {
            value.set::<u32>(module.map_or(HSA_SYMBOL_LINKAGE_PROGRAM, |_| HSA_SYMBOL_LINKAGE_MODULE))
        }
        HSA_EXECUTABLE_SYMBOL_INFO_IS_DEFINITION => value.set::<bool>(symbol.is_definition()),
        HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS => value.set::<u64>(variable.map_or(0, |_| symbol.value())),
        HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ALLOCATION => value.set::<u32>(of_variable(allocation)),
        HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SEGMENT => value.set::<u32>(of_variable(segment)),
        HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ALIGNMENT => value.set::<u32>(of_variable(|it| it.alignment)),
        HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE => {
            value.set::<u32>(of_variable(|it| it.size.try_into().unwrap_or(u32::MAX)))
        }
        HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_IS_CONST => value.set::<bool>(variable.is_some_and(|it| it.is_const)),
        HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT => value.set::<u64>(kernel.map_or(0, |_| symbol.value())),
        // OpenMP's runtime tells from the exact size whether a kernel has hidden arguments.
        HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE if symbol.is_machine_code() => {
            value.set::<u32>(of_kernel(|it| it.kernarg_segment_size))
        }
        HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE => {
            value.set::<u32>(of_kernel(|it| it.kernarg_segment_size.next_multiple_of(16)))
        }
        HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_ALIGNMENT => {
            value.set::<u32>(of_kernel(|it| it.kernarg_segment_alignment.max(16)))
        }
        HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE => value.set::<u32>(of_kernel(|it| it.group_segment_size)),
        HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE => {
            value.set::<u32>(of_kernel(|it| it.private_segment_size))
        }
        HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK => {
            value.set::<bool>(kernel.is_some_and(|it| it.dynamic_callstack))
        }
        HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_CALL_CONVENTION
        | HSA_EXECUTABLE_SYMBOL_INFO_INDIRECT_FUNCTION_CALL_CONVENTION => value.set::<u32>(0),
        HSA_EXECUTABLE_SYMBOL_INFO_INDIRECT_FUNCTION_OBJECT => {
            value.set::<u64>(if kind == HSA_SYMBOL_KIND_INDIRECT_FUNCTION { symbol.value() } else { 0 })
        }
        _ => Err(Error::INVALID_ARGUMENT),
    }
}

fn allocation(variable: &Variable) -> hsa_variable_allocation_t {
    match variable.allocation {
        Allocation::Agent => HSA_VARIABLE_ALLOCATION_AGENT,
        Allocation::Program => HSA_VARIABLE_ALLOCATION_PROGRAM,
    }
}

fn segment(variable: &Variable) -> hsa_variable_segment_t {
    match variable.segment {
        VariableSegment::Global => HSA_VARIABLE_SEGMENT_GLOBAL,
        VariableSegment::Readonly => HSA_VARIABLE_SEGMENT_READONLY,
    }
}
