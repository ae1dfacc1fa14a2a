// Stand-ins for what a camera records: detail at every scale, motion by fractions of a pixel, and sensor noise.

import { ffmpeg, kept } from "./store.ts";

export const BT709 = ["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709", "-color_range", "tv"];

function made(name: string, args: string[]): string {
  return kept(name, args, (file) => ffmpeg([...args, file]));
}

/** Land from the air: layers of noise, each finer and fainter than the last, coloured by height. */
export function photo(seed: number): string {
  const layers = [16, 48, 144, 432, 1296].map((width, layer) => {
    const noise = `noise=c0s=100:c0f=u:c0_seed=${seed * 10 + layer}:all_seed=${seed * 10 + layer}`;
    return `color=gray:s=${width}x${Math.round(width * 0.3) * 2},format=gray,${noise},scale=2560:1536,setsar=1[layer${layer}]`;
  });
  const colours = "curves=r='0/0.08 0.5/0.36 1/0.95':g='0/0.16 0.5/0.45 1/0.9':b='0/0.26 0.5/0.3 1/0.85'";
  const mix = `[layer0][layer1][layer2][layer3][layer4]mix=5:weights='12 7 3 2 1':scale=0.04,eq=contrast=2,format=rgb24,${colours}`;
  return made("photo.jpg", ["-filter_complex", [...layers, mix].join(";"), "-frames:v", "1", "-q:v", "2", "-pix_fmt", "yuvj420p"]);
}

/** Ten seconds of a hand-held pan at 1080p30, with sound and a keyframe every two seconds. */
export function footage(): string {
  const still = "scale=out_color_matrix=bt709:out_range=tv,format=yuv420p,loop=-1:1,setpts=N/30/TB";
  const camera = "crop=2048:1216:x=45*t:y=160+120*sin(t/2),rotate=0.03*sin(t*0.9):ow=1920:oh=1080,noise=alls=3:allf=t";
  return made("footage.mp4", [
    ...["-framerate", "30", "-i", photo(3), "-f", "lavfi", "-i", "anoisesrc=color=pink:amplitude=0.2:seed=1"],
    ...["-t", "10", "-vf", `${still},${camera}`, "-r", "30", "-ac", "2", "-c:a", "aac"],
    ...["-c:v", "libx264", "-preset", "veryfast", "-crf", "18", "-g", "60", ...BT709, "-movflags", "+faststart"],
  ]);
}

export function music(): string {
  return made("music.m4a", ["-f", "lavfi", "-i", "sine=220:sample_rate=48000:duration=10", "-ac", "2"]);
}
