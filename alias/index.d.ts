export * from "brooklet/gpu.js";
