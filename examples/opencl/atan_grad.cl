// Without this, the compiler may fuse the multiply and the add, which rounds once and not twice.
#pragma OPENCL FP_CONTRACT OFF

// Each buffer comes with the index of its tensor's first element.
kernel void atan_grad(global const float* y, long y_start, global const float* dy, long dy_start,
                      global float* out, long out_start, long count) {
  const long i = get_global_id(0);
  if (i >= count) return;
  const float x = y[y_start + i];
  out[out_start + i] = dy[dy_start + i] / (x * x + 1.0f);
}
