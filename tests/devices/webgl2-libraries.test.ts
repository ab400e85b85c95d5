import { testOn } from "../support/devices.ts";

testOn("webgl2", (tags) => tags.includes("slow-on-gpu"));
