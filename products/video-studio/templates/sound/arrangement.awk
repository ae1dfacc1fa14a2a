# Prints a piece of music as an ffmpeg filter graph. score.sh checks and passes the variables.
# At most eight bars are synthesised and then looped, so a long piece costs little more than a
# short one. Pitches are MIDI note numbers. In an expression, st(n, x) stores x and ld(n) reads it.

BEGIN {
  CONVFMT = "%.6f"
  RATE = 48000
  # Pitched voices have nothing above 12 kHz, and half the rate is half the work.
  VOICE_RATE = 24000

  choose_mood()
  choose_timing()
  play_bed()
  play_ending()
  play_accents()
  mix()
}

# A chord is a bass note and four upper notes. The eighth chord leads home.
# `melody` picks an upper note for each half beat: 5 to 8 are an octave up, 0 is a rest.
function choose_mood() {
  if (mood == "bright") {
    split("38 62 66 69 76,45 61 64 69 71,47 62 66 69 73,43 62 66 67 71," \
          "47 62 66 69 74,43 62 67 69 71,40 62 64 67 71,45 61 64 69 76", chords, ",")
    home = "38 62 66 69 76"
    split("1 3 5 2 7 3 6 4", melody, " ")
    tempo = 120; shine = 1.3; decay = 9; growl = 0.25; kick = 0.34; hat = 0.07; clap = 0
  } else if (mood == "calm") {
    split("41 57 60 64 67,45 57 60 64 69,46 58 62 65 69,48 58 62 64 67," \
          "38 57 60 65 69,46 57 62 65 69,43 58 62 65 70,48 58 60 64 67", chords, ",")
    home = "41 57 60 65 67"
    split("5 0 3 6 0 4 7 0", melody, " ")
    tempo = 90; shine = 0.6; decay = 5; growl = 0.1; kick = 0.2; hat = 0.03; clap = 0
  } else {
    split("45 57 60 64 69,45 57 60 64 67,41 57 60 65 69,43 59 62 67 71," \
          "45 57 60 64 69,41 57 60 65 69,38 57 62 65 69,43 59 62 67 69", chords, ",")
    home = "36 60 64 67 74"
    split("1 1 5 1 3 5 2 7", melody, " ")
    tempo = 110; shine = 2.2; decay = 13; growl = 0.6; kick = 0.5; hat = 0.09; clap = 0.2
  }
}

function choose_timing(    times, count, i, last) {
  beat = 60 / (bpm ? bpm : tempo)
  # A whole number of samples, or the loop would drift off the cuts.
  bar = int(4 * beat * VOICE_RATE + 0.5) / VOICE_RATE
  beat = bar / 4
  if (!resolve) {
    count = split(hits, times, ",")
    for (i = 1; i <= count; i++) if (times[i] + 0 > last) last = times[i] + 0
    if (last >= 0.5 && seconds - last >= 1 && seconds - last <= 5) resolve = last
    else resolve = seconds - min(2.5, seconds / 2)
  }
  bars = int(resolve / bar + 0.9999)
  # The video starts this far into the first bar, so that the last bar ends on the closing chord.
  lead_in = max(0, bars * bar - resolve)
}

function play_bed(    count, i, notes, labels, pulse) {
  count = min(bars, 8)
  for (i = 0; i < count; i++) {
    split(chords[(8 - bars % 8 + i) % 8 + 1], notes, " ")
    print source("(" pad(notes) ")*min(1,t/0.12)*min(1,(" bar "-t)/0.06)" \
                 "*(0.6+0.4*abs(sin(PI*t/" 2 * beat ")))" \
                 "|" arpeggio(notes) "|" bass(notes[1]), bar, VOICE_RATE) "[bar" i "];"
    labels = labels "[bar" i "]"
  }
  print labels "concat=n=" count ":v=0:a=1," looped(count * bar * VOICE_RATE) \
        ",aresample=" RATE ",asplit=3[bed0][bed1][bed2];"
  print "[bed0]pan=stereo|c0=c0|c1=c0,adelay=0|11" wet()
  print "[bed1]pan=stereo|c0=c1|c1=0.7*c1,apad=pad_dur=1," \
        "aecho=1:1:" 750 * beat "|" 1500 * beat ":0.32|0.12,adelay=0|6" wet()
  print "[bed2]pan=stereo|c0=c2|c1=c2" dry()

  # The kick falls on every beat only when the tempo is slow enough for that to feel relaxed.
  pulse = (mood == "calm" || beat < 0.44) ? 2 * beat : beat
  print source("st(0,mod(t," pulse "));" kick "*" thump("ld(0)", 50, 13), bar, RATE) \
        "," looped(bar * RATE) dry()
  print source("st(0,mod(t+" beat / 2 "," beat "));" hat "*" noise() "*exp(-55*ld(0))", bar, RATE) \
        ",highpass=6000,lowpass=12000," looped(bar * RATE) dry()
  if (clap)
    print source("st(0,mod(t+" beat "," 2 * beat "));" clap "*" noise() "*exp(-26*ld(0))", bar, RATE) \
          ",bandpass=1700:t=o:w=1.6," looped(bar * RATE) wet()
}

function pad(notes,    i, sum) {
  for (i = 2; i <= 5; i++)
    sum = sum "+0.034*sin(" omega(notes[i]) "*t+" shine / 2 "*sin(" omega(notes[i]) * 1.002 "*t))"
  return substr(sum, 2)
}

# Each note rings until the next one starts, so a rest lengthens the note before it.
function arpeggio(notes,    i, pick, start, end, pitch, note, later) {
  end = bar
  later = 0
  for (i = 8; i >= 1; i--) {
    pick = melody[i] + 0
    if (!pick) continue
    start = (i - 1) * beat / 2
    pitch = omega(notes[(pick - 1) % 4 + 2] + 12 * (pick > 4))
    note = keys(pitch, "(t-" start ")", decay) "*min(1,(" end "-t)/0.02)"
    later = "if(lt(t," end "),0.14*" note "," later ")"
    end = start
  }
  return later
}

function bass(note,    step) {
  step = mood == "bold" ? beat / 2 : 2 * beat
  return "st(0,mod(t," step "));st(1,sin(" omega(note) "*ld(0)));" \
         "0.13*(ld(1)+" growl "*sin(" 2 * omega(note) "*ld(0)+2*ld(1)))" \
         "*min(1,ld(0)/0.015)*exp(-1.4*ld(0))*min(1,(" step "-ld(0))/0.04)"
}

# The home chord, with its upper notes rolled like a harp.
function play_ending(    notes, ring, i, sum, since) {
  split(home, notes, " ")
  ring = min(seconds - resolve, 8)
  sum = "(1.3*(" pad(notes) ")+0.17*sin(" omega(notes[1]) "*t)+0.06*sin(" 2 * omega(notes[1]) "*t))" \
        "*min(1,t/0.02)*exp(-" 2 / ring "*t)"
  for (i = 2; i <= 5; i++) {
    since = "max(0,t-" (i - 2) * 0.07 ")"
    sum = sum "+0.085*" keys(omega(notes[i] + 12), since, 2.4)
  }
  print source("(" sum ")*min(1,(" ring "-t)/0.3)", ring, VOICE_RATE) \
        ",aresample=" RATE "," delayed(resolve) wet()
}

function play_accents(    notes, swell) {
  split(home, notes, " ")
  # Low air gives way to high air as the sound crosses from left to right.
  swell = "if(lt(t,0.6),pow(t/0.6,3),exp(-11*(t-0.6)))*" noise()
  accent(whooshes, 0.6, source(swell "*max(0,1-t)|" swell "*t", 1.1, RATE) \
         ",bandpass=700:t=o:w=2:c=FL,bandpass=2600:t=o:w=2:c=FR,lowpass=7000" \
         ",pan=stereo|c0=1.3*c0+0.3*c1|c1=0.6*c0+0.7*c1")
  accent(hits, 0, source("(0.42*" thump("t", 44, 4.5) "+0.13*" noise() "*exp(-14*t))*(1-t/1.2)", 1.2, RATE) \
         ",lowpass=4200")
  accent(ticks, 0, source("0.17*" keys(omega(notes[4] + 24), "t", 60), 0.15, RATE))
}

# Places `sound` at each of `list`'s times. `peak` is how far into the sound its moment comes.
function accent(list, peak, sound,    times, count, i, name, labels, start) {
  count = split(list, times, ",")
  if (!count) return
  name = "accent" (++accents) "_"
  for (i = 1; i <= count; i++) labels = labels "[" name i "]"
  print sound ",asplit=" count labels ";"
  for (i = 1; i <= count; i++) {
    start = times[i] - peak
    print "[" name i "]atrim=start=" max(0, -start) ",asetpts=PTS-STARTPTS," \
          delayed(max(0, start)) wet()
  }
}

# The room is a burst of decaying noise, different in each ear, convolved with the wet tracks.
function mix(    tail, fade) {
  tail = "*0.012*exp(-4*t)*clip((t-0.015)/0.02,0,1)"
  print source(noise() tail "|st(9,if(n,ld(9),7919));" noise() tail, 1.5, RATE) ",lowpass=5000[room];"
  print wet_labels "amix=inputs=" wet_count ":normalize=0,asplit[direct][send];"
  print "[send]highpass=250[sent];[sent][room]afir=gtype=none[reverb];"
  fade = min(0.9, (seconds - resolve) / 2)
  print dry_labels "[direct][reverb]amix=inputs=" dry_count + 2 ":normalize=0,highpass=30," \
        "asetpts=N/SR/TB,atrim=end=" seconds ",afade=t=in:d=0.03," \
        "afade=t=out:st=" seconds - fade ":d=" fade ":curve=hsin"
}

# Each ends a chain and adds it to the mix: wet tracks pass through the room, dry ones do not.
function wet() { wet_labels = wet_labels "[wet" (++wet_count) "]"; return stereo("wet" wet_count) }
function dry() { dry_labels = dry_labels "[dry" (++dry_count) "]"; return stereo("dry" dry_count) }

# Padded past the end, because amix drops the last samples of an input that stops before the others.
function stereo(label) {
  return ",aformat=channel_layouts=stereo,apad=whole_dur=" seconds + 1 "[" label "];"
}

function source(expression, duration, rate) {
  return "aevalsrc='" expression "':s=" rate ":d=" duration + 0.1 \
         ",atrim=end_sample=" int(duration * rate + 0.5)
}

function looped(samples) {
  return "aloop=loop=-1:size=" int(samples + 0.5) ",asetpts=N/SR/TB," \
         "atrim=start=" lead_in ":duration=" resolve ",asetpts=PTS-STARTPTS"
}

function delayed(time) { return "adelay=" int(time * 1000 + 0.5) ":all=1" }

# Frequency modulation that dies away quickly, like the strike of an electric piano.
function keys(pitch, since, fall) {
  return "sin(" pitch "*" since "+" shine "*exp(-14*" since ")*sin(2*" pitch "*" since "))" \
         "*min(1," since "/0.003)*exp(-" fall "*" since ")"
}

# A sine that drops quickly to `hertz`.
function thump(since, hertz, fall) {
  return "sin(2*PI*(" hertz "*" since "+3*(1-exp(-32*" since "))))*exp(-" fall "*" since ")"
}

function noise() { return "(2*random(9)-1)" }
function omega(note) { return 6.283185 * 440 * 2 ^ ((note - 69) / 12) }
function min(a, b) { return a + 0 < b + 0 ? a : b }
function max(a, b) { return a + 0 > b + 0 ? a : b }
