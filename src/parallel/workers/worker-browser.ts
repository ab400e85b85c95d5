import { serve } from "./execute.js";

const answer = serve(0, (reply) => postMessage(reply));
addEventListener("message", ({ data }) => answer(data));
