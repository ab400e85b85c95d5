// Opens the camera or the microphone.

/** Browsers' own messages, such as "The object can not be found here", do not name the cause. */
const CAUSES: Record<string, string> = {
  NotFoundError: "none is connected",
  NotAllowedError: "permission was refused; you can allow it in the browser's settings for this site",
  NotReadableError: "it does not start; another program may be using it",
};

export async function capture(constraints: MediaStreamConstraints): Promise<MediaStream> {
  if (!navigator.mediaDevices) throw new Error("browsers allow it only over HTTPS, or on localhost");
  return navigator.mediaDevices.getUserMedia(constraints).catch((cause: Error) => {
    throw new Error(CAUSES[cause.name] ?? cause.message, { cause });
  });
}
