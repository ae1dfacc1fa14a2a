#!/usr/bin/env bash
# Synthesises a music bed with accents. awk writes the piece as an ffmpeg filter graph (see
# arrangement.awk); this script checks the arguments, plays the graph and sets the loudness.
set -euo pipefail
export LC_ALL=C

readonly TARGET_LUFS=-15
# -3.1 dBFS. AAC overshoots the samples it is given, and true peak must stay under -1.5 dBTP.
readonly CEILING=0.7

usage() {
  cat <<'HELP'
Usage: score.sh --seconds N -o FILE [options]

Makes stereo music of exactly N seconds, at about -15 LUFS. Times are in seconds.

  --seconds N       length, 2 to 600
  -o, --output FILE ending in .m4a (AAC) or .wav
  --mood MOOD       bright (major, sparkling; the default), calm (soft keys, light pulse)
                    or bold (minor, driving)
  --bpm N           tempo, 60 to 180 (bright 120, calm 90, bold 110)
  --whoosh T,T,...  a rush of air that peaks at each time: for cuts and wipes
  --hit T,T,...     a low impact at each time: for reveals
  --tick T,T,...    a small click at each time: for things that appear or count
  --resolve T       when the closing chord sounds. By default it is the last hit, if that is
                    1 to 5 s from the end, and otherwise 2.5 s from the end
  -h, --help        show this

Bars are counted back from the closing chord and last 240/bpm seconds. A cut that comes a whole
number of bars before it lands on a chord change.

Example:
  score.sh --mood bright --seconds 8 --whoosh 2.5,5.5 --hit 5.5 --tick 1,1.5 -o score.m4a
HELP
}

fail() {
  echo "score.sh: $1" >&2
  exit 2
}

# check_number OPTION VALUE LOWEST HIGHEST
check_number() {
  if [[ ! $2 =~ ^([0-9]+\.?[0-9]*|\.[0-9]+)$ ]] || ! awk "BEGIN { exit !($2 >= $3 && $2 <= $4) }"
  then
    fail "$1 takes a number from $3 to $4, not '$2'"
  fi
}

# check_times OPTION LIST
check_times() {
  local times time
  IFS=, read -ra times <<<"$2"
  for time in "${times[@]}"; do check_number "$1" "$time" 0 "$seconds"; done
}

mood=bright seconds='' output='' bpm='' whoosh='' hit='' tick='' resolve=''
while (($#)); do
  case $1 in
    -h | --help) usage && exit ;;
    --seconds) seconds=${2-} ;;
    -o | --output) output=${2-} ;;
    --mood) mood=${2-} ;;
    --bpm) bpm=${2-} ;;
    --whoosh) whoosh+=${whoosh:+,}${2-} ;;
    --hit) hit+=${hit:+,}${2-} ;;
    --tick) tick+=${tick:+,}${2-} ;;
    --resolve) resolve=${2-} ;;
    *) fail "unknown option '$1'; --help lists the options" ;;
  esac
  [[ -n ${2-} && $2 != --* ]] || fail "$1 needs a value"
  shift 2
done

[[ -n $seconds ]] || fail "say how long the music is, such as --seconds 8"
[[ -n $output ]] || fail "say where the music goes, such as -o score.m4a"
[[ $mood =~ ^(bright|calm|bold)$ ]] || fail "--mood is bright, calm or bold, not '$mood'"
check_number --seconds "$seconds" 2 600
[[ -z $bpm ]] || check_number --bpm "$bpm" 60 180
[[ -z $resolve ]] || check_number --resolve "$resolve" 0.5 "$(awk "BEGIN { print $seconds - 0.5 }")"
check_times --whoosh "$whoosh"
check_times --hit "$hit"
check_times --tick "$tick"
case $output in
  *.m4a) codec=(-c:a aac -aac_coder fast -b:a 96k -movflags +faststart) ;;
  *.wav) codec=(-c:a pcm_s16le) ;;
  *) fail "the output must end in .m4a or .wav, not '$output'" ;;
esac
folder=$(dirname -- "$output")
[[ -d $folder && -w $folder ]] || fail "the folder '$folder' is missing or read-only"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

awk -f "$(dirname -- "${BASH_SOURCE[0]}")/arrangement.awk" \
  -v mood="$mood" -v seconds="$seconds" -v bpm="$bpm" -v resolve="$resolve" \
  -v whooshes="$whoosh" -v hits="$hit" -v ticks="$tick" >"$scratch/graph"
ffmpeg -nostdin -v error -filter_complex_script "$scratch/graph" -c:a pcm_f32le "$scratch/mix.wav"

# One fixed gain, because loudnorm rides the level and would lift the final decay back up.
gain=$(ffmpeg -nostdin -nostats -i "$scratch/mix.wav" -af ebur128 -f null - 2>&1 |
  awk -v target="$TARGET_LUFS" '$1 == "I:" { print target - $2 }')
ffmpeg -nostdin -v error -y -i "$scratch/mix.wav" \
  -af "volume=${gain}dB,alimiter=limit=$CEILING:attack=3:release=80:level=false" \
  -t "$seconds" "${codec[@]}" -fflags +bitexact "file:$output"

echo "Wrote $output: $seconds s, $mood"
