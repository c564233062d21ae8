#pragma once

// The C++ that joins a runner to a lab's functions, generated from its lab.toml.

#include <string>

#include "autograder/lab/lab.h"

namespace gpulab {

enum class Callee : std::uint8_t { student, reference };

// "void reduce(double* data, int len)"
std::string signatureOf(const Lab& lab, const Entry& entry, Callee callee);
// Defines gpulabCall.
std::string glueSource(const Lab& lab, Callee callee);
// Declares the entry functions and the reference's, for the student's own tests.
std::string entriesHeader(const Lab& lab);

}  // namespace gpulab
