// Loses the current context of this process, as a reset of the GPU does.
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const UNKNOWN_CONTEXT_RESET = 0x8255;

export function loseContext() {
  const angle = require("koffi").load(require.resolve("gl/build/Release/libGLESv2.so"));
  angle.func("void glRequestExtensionANGLE(const char *)")("GL_CHROMIUM_lose_context");
  angle.func("void glLoseContextCHROMIUM(uint32_t, uint32_t)")(UNKNOWN_CONTEXT_RESET, UNKNOWN_CONTEXT_RESET);
}
