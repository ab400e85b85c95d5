import { testOn } from "../support/devices.ts";

testOn("webgl2-swiftshader", (tags) => tags.includes("slow-on-gpu"));
