#version 300 es
precision highp float;
in vec4 term;
out vec4 plane0;
void main() { plane0 = term; }
