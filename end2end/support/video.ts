// Measures a video file with ffmpeg, apart from the product's own check.

import { execFileSync } from "node:child_process";

export interface Stream {
  codec_name: string;
  width?: number;
  height?: number;
  r_frame_rate: string;
  nb_read_frames: string;
}

/** A video file's streams, with their frames counted by decoding. */
export function streamsOf(file: string): Stream[] {
  const args = ["-v", "error", "-count_frames", "-show_streams", "-of", "json", file];
  return (JSON.parse(execFileSync("ffprobe", args, { encoding: "utf8" })) as { streams: Stream[] }).streams;
}

/** The share of the frame at `seconds` that is within a few levels of a colour. */
export function shareOfColour(file: string, seconds: number, colour: [number, number, number]): number {
  const frame = ["-frames:v", "1", "-s", "480x270", "-pix_fmt", "rgb24", "-f", "rawvideo", "-"];
  const pixels = execFileSync("ffmpeg", ["-v", "error", "-ss", String(seconds), "-i", file, ...frame]);
  let count = 0;
  for (let at = 0; at < pixels.length; at += 3) {
    if (colour.every((level, channel) => Math.abs(pixels.readUInt8(at + channel) - level) < 14)) count++;
  }
  return count / (pixels.length / 3);
}
