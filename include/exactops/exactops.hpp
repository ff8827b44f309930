// All of the library exactops::exactops.
#pragma once

#include <exactops/backend.hpp>
#include <exactops/dtype.hpp>
#include <exactops/error.hpp>
#include <exactops/operators.hpp>
#include <exactops/options.hpp>
#include <exactops/semantics/atan_grad.hpp>
#include <exactops/semantics/eye.hpp>
#include <exactops/semantics/interleaved_mrope.hpp>
#include <exactops/semantics/inv.hpp>
#include <exactops/semantics/mul.hpp>
#include <exactops/shape.hpp>
#include <exactops/tensor.hpp>
#include <exactops/view.hpp>
