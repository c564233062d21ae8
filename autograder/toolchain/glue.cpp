#include "autograder/toolchain/glue.h"

#include "autograder/lab/sizes.h"
#include "support/format.h"
#include "support/text.h"

namespace gpulab {
namespace {

struct Parameter {
  std::string type;
  std::string name;
};

bool takesContext(const Lab& lab, Callee callee) {
  return lab.language == Lab::Language::opencl && callee == Callee::student;
}

std::vector<Parameter> parametersOf(const Lab& lab, const Entry& entry, Callee callee) {
  std::vector<Parameter> parameters;
  for (const Argument& argument : entry.arguments) {
    if (callee == Callee::student) {
      const bool onDevice = argument.isBuffer() && argument.memory == Argument::Memory::device;
      parameters.push_back(
          {takesContext(lab, callee) && onDevice ? "cl_mem" : argument.type, argument.name});
    } else if (argument.role != Argument::Role::scratch) {
      const bool widened = argument.isOutput() && argument.element.isFloating();
      parameters.push_back(
          {widened ? "double*" : replaced(argument.type, "__half", "_Float16"), argument.name});
      if (hasMagnitudes(argument)) parameters.push_back({"double*", argument.name + "Magnitude"});
    }
  }
  return parameters;
}

std::string declarations(const Lab& lab, Callee callee) {
  std::string text = "#include <cstddef>\n#include <cstdint>\nstruct __half;\n";
  if (takesContext(lab, callee)) text += "#include \"opencl.h\"\n";
  for (const Entry& entry : lab.entries) {
    const std::string signature = signatureOf(lab, entry, callee);
    text += callee == Callee::student ? signature + ";\n"
                                      : formatted("namespace reference {{ {}; }}\n", signature);
  }
  return text;
}

}  // namespace

std::string signatureOf(const Lab& lab, const Entry& entry, Callee callee) {
  std::vector<std::string> parts;
  if (takesContext(lab, callee)) parts.emplace_back("const OpenCl& cl");
  for (const auto& [type, name] : parametersOf(lab, entry, callee))
    parts.push_back(formatted("{} {}", type, name));
  return formatted("void {}({})", entry.name, joined(parts, ", "));
}

std::string glueSource(const Lab& lab, Callee callee) {
  std::string text = declarations(lab, callee);
  text += "extern \"C\" void gpulabCall(unsigned entry, void* const* at, const void* context) {\n";
  for (std::size_t index = 0; index < lab.entries.size(); ++index) {
    const Entry& entry = lab.entries[index];
    std::vector<std::string> values;
    for (const Parameter& parameter : parametersOf(lab, entry, callee)) {
      values.push_back(formatted("*static_cast<{}*>(at[{}])", parameter.type, values.size()));
    }
    if (takesContext(lab, callee))
      values.emplace(values.begin(), "*static_cast<const OpenCl*>(context)");
    text +=
        formatted("  if (entry == {}) {}::{}({});\n", index,
                  callee == Callee::student ? "" : "reference", entry.name, joined(values, ", "));
  }
  return text + "}\n";
}

std::string entriesHeader(const Lab& lab) {
  return "#pragma once\n" + declarations(lab, Callee::student) +
         declarations(lab, Callee::reference);
}

}  // namespace gpulab
