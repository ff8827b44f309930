// The operators. Each writes into `out`, which may overlap the inputs in any way (T4), or returns a
// new Tensor. A refused call throws Error and writes nothing (T5).
#pragma once

#include <cstdint>
#include <optional>

#include <exactops/export.hpp>
#include <exactops/options.hpp>
#include <exactops/semantics/interleaved_mrope.hpp>
#include <exactops/tensor.hpp>
#include <exactops/view.hpp>

namespace exactops {

// a * b, broadcast as in NumPy.
EXACTOPS_API void mul(const ConstView& a, const ConstView& b, const View& out,
                      const Options& options = {});
EXACTOPS_API Tensor mul(const ConstView& a, const ConstView& b, const Options& options = {});

// Mul's output shape and dtype, or nothing where Mul refuses the pair.
EXACTOPS_API std::optional<Shape> broadcast_shape(const Shape& a, const Shape& b);
EXACTOPS_API std::optional<DType> mul_result_type(DType a, DType b);

// 1 / x.
EXACTOPS_API void inv(const ConstView& x, const View& out, const Options& options = {});
EXACTOPS_API Tensor inv(const ConstView& x, const Options& options = {});

// dy / (y * y + 1), where y is the forward input.
EXACTOPS_API void atan_grad(const ConstView& y, const ConstView& dy, const View& out,
                            const Options& options = {});
EXACTOPS_API Tensor atan_grad(const ConstView& y, const ConstView& dy, const Options& options = {});

// out[..., d] = x[semantics::mrope_plane(d, sections), ..., d], for x of shape [3, ..., S, D].
EXACTOPS_API void interleaved_mrope(const ConstView& x, const Sections& sections, const View& out,
                                    const Options& options = {});
EXACTOPS_API Tensor interleaved_mrope(const ConstView& x, const Sections& sections,
                                      const Options& options = {});

// 1 at [..., i, i + offset], and +0 elsewhere.
EXACTOPS_API void eye(const View& out, std::int64_t offset = 0, const Options& options = {});
EXACTOPS_API Tensor eye(DType dtype, const Shape& shape, std::int64_t offset = 0,
                        const Options& options = {});

// The EyeV2 kernel itself: writes the ones, and leaves every other element as it was.
EXACTOPS_API void eye_diagonal(const View& out, std::int64_t offset = 0,
                               const Options& options = {});

// Copies bits between two layouts of one dtype and shape.
EXACTOPS_API void copy(const ConstView& from, const View& out, const Options& options = {});
EXACTOPS_API Tensor copy(const ConstView& from, const Options& options = {});

}  // namespace exactops
