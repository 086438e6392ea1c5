// Defined in host-math.mlir.
extern "C" float _mlir_ciface_host_exp(float);
extern "C" float _mlir_ciface_host_pow(float, float);

using Source = Array<const float>;
using Target = Array<float>;
struct Weights { float k, a2, a3, a4, b1, b2; };

// A thread filters one row or column, whose `length` elements are `stride` apart.
template <int line_count, int line_stride, int length, int stride>
__global__ void filter_forward(Weights c, Source x, Target y) {
  int line = get_x();
  if (line >= line_count) return;
  float x1 = 0.0f, y1 = 0.0f, y2 = 0.0f;
  for (int step = 0; step < length; step++) {
    int index = line * line_stride + step * stride;
    float y0 = y[index] = c.k * x[index] + c.a2 * x1 + c.b1 * y1 + c.b2 * y2;
    x1 = x[index], y2 = y1, y1 = y0;
  }
}

template <int line_count, int line_stride, int length, int stride>
__global__ void filter_backward(Weights c, Source x, Target y) {
  int line = get_x();
  if (line >= line_count) return;
  float x1 = 0.0f, x2 = 0.0f, y1 = 0.0f, y2 = 0.0f;
  for (int step = length - 1; step >= 0; step--) {
    int index = line * line_stride + step * stride;
    float y0 = y[index] = c.a3 * x1 + c.a4 * x2 + c.b1 * y1 + c.b2 * y2;
    x2 = x1, x1 = x[index], y2 = y1, y1 = y0;
  }
}

__global__ void add_images(Target out, Source y1, Source y2) {
  int index = get_x();
  if (index < w * h) out[index] = y1[index] + y2[index];
}

void run_port(float alpha, Array<float, h> in, Array<float, h> out, Array<float, h> y1,
              Array<float, h> y2) {
  auto expf = _mlir_ciface_host_exp;
  auto powf = _mlir_ciface_host_pow;
  float decay = expf(-alpha);
  float k = (1.0f - decay) * (1.0f - decay) / (1.0f + 2.0f * alpha * decay - expf(2.0f * alpha));
  Weights c{k, k * decay * (alpha - 1.0f), k * decay * (alpha + 1.0f), -k * expf(-2.0f * alpha),
            powf(2.0f, -alpha), -expf(-2.0f * alpha)};
  launch_1d(filter_forward<w, h, h, 1>, w, c, *in, *y1);
  launch_1d(filter_backward<w, h, h, 1>, w, c, *in, *y2);
  launch_1d(add_images, w * h, *out, *y1, *y2);
  launch_1d(filter_forward<h, 1, w, h>, h, c, *out, *y1);
  launch_1d(filter_backward<h, 1, w, h>, h, c, *out, *y2);
  launch_1d(add_images, w * h, *out, *y1, *y2);
}
