#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "emulator/engine/memory/global_memory.h"
#include "emulator/engine/program/routine.h"
#include "emulator/ptx/syntax.h"

namespace gpulab::engine {

struct LoadedModule;

struct LoadedVariable {
  const ptx::Variable* syntax = nullptr;
  LoadedModule* module = nullptr;
  ArrayInfo info;
  Address address = 0;       // in its own space, if that is global, constant or shared
  Region* region = nullptr;  // if global or constant
};

struct LoadedFunction {
  const ptx::Function* syntax = nullptr;
  LoadedModule* module = nullptr;
  std::uint32_t index = 0;  // in its module
  Address address = 0;
  Address parameterAddress = 0;      // of a kernel, once it is prepared
  std::unique_ptr<Routine> routine;  // decoded on first use
};

// The definitions that the modules of one link offer each other.
struct VisibleNames {
  std::map<std::string_view, LoadedVariable*> variables;
  std::map<std::string_view, LoadedFunction*> functions;
};

struct LoadedModule {
  ptx::Module syntax;
  VisibleNames* visible = nullptr;
  std::vector<LoadedVariable> variables;
  std::vector<LoadedFunction> functions;
  std::map<std::string_view, LoadedFunction*> kernels;
  std::map<std::string_view, LoadedVariable*> symbols;
};

// The loaded modules: gives their variables and functions addresses, and links them by name.
class Modules {
 public:
  Modules(GlobalMemory& memory, const Machine::Options& options)
      : memory_(memory), options_(options) {}

  ModuleId load(ptx::Module syntax, std::uint32_t linkGroup = 0);
  LoadedFunction* kernel(ModuleId id, std::string_view name) const;
  LoadedVariable* symbol(ModuleId id, std::string_view name) const;
  void resetVariables();

  // The definition that a name refers to; null if no module has one.
  LoadedVariable* definitionOf(LoadedVariable& variable) const;
  LoadedFunction* definitionOf(LoadedFunction& function) const;
  Address addressOf(LoadedFunction& function) const;
  LoadedFunction* functionAt(Address address) const;

 private:
  void placeVariable(LoadedVariable& variable);
  Region* allocateVariable(const LoadedVariable& variable);
  // False if it points at something that no module defines yet.
  bool initialise(const LoadedVariable& variable);
  std::optional<Address> addressFor(LoadedModule& module, const ptx::Relocation& relocation) const;

  GlobalMemory& memory_;
  const Machine::Options& options_;
  std::deque<LoadedModule> modules_;
  std::vector<LoadedFunction*> functions_;  // by address
  std::map<std::uint32_t, VisibleNames> linkGroups_;
  std::vector<const LoadedVariable*> awaitingLink_;
  std::uint64_t staticSharedArrays_ = 0;
};

// Where each parameter of a kernel lies in its parameter buffer.
std::vector<Kernel::Parameter> layOutParameters(const LoadedFunction& kernel);

ArrayInfo arrayInfoOf(const ptx::SourceObject& object);

}  // namespace gpulab::engine
