// cv.js says what a job is.

export const GEOMETRY = {};
