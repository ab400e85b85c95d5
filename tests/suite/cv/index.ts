import "./mat.ts";
import "./pixels.ts";
import "./filters.ts";
import "./geometry.ts";
import "./measures.ts";
import "./vision.ts";
import "./depths.ts";
import "./large.ts";
