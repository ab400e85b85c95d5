import { serve } from "../library/parallel/execute.js";

const answer = serve(0, (reply) => postMessage(reply));
addEventListener("message", ({ data }) => answer(data));
