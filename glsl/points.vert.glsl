#version 300 es
// One point for each number of `cells`. With no values it adds 1 to the number at that cell, and otherwise its own texel
// of `values` to the texel there. A negative cell lies below the target, so it adds nothing.
uniform highp isampler2D cells;
uniform highp sampler2D values;
uniform int first, hasValues, cellShift, valueShift, shift, rows;
out vec4 term;
ivec2 texelAt(int i, int shift) { return ivec2(i & ((1 << shift) - 1), i >> shift); }
void main() {
  int i = first + gl_VertexID;
  int cell = texelFetch(cells, texelAt(i >> 2, cellShift), 0)[i & 3];
  term = vec4(equal(ivec4(cell & 3), ivec4(0, 1, 2, 3)));
  if (hasValues > 0) term = texelFetch(values, texelAt(i, valueShift), 0);
  else cell >>= 2;
  gl_Position = vec4((vec2(texelAt(cell, shift)) + 0.5) / vec2(1 << shift, rows) * 2.0 - 1.0, 0.0, 1.0);
  gl_PointSize = 1.0;
}
