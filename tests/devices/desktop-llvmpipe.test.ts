import { testOn } from "../support/devices.ts";

testOn("desktop-llvmpipe");
