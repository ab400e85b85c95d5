import { isLibrary, testOn } from "../support/devices.ts";

testOn("webgl2", (name) => !isLibrary(name));
