//! What Chromium is given in place of a media file: a moment of silence that claims the file's length.
//! The element then loads, and tells the runtime its duration, without a decoder's memory.

/// A Matroska file with one track of PCM. The numbers are the format's element ids.
pub fn silence(seconds: f64) -> Vec<u8> {
    let header = element(0x1A45_DFA3, &element(0x4282, b"matroska"));
    let info =
        [element(0x2A_D7B1, &1_000_000_u32.to_be_bytes()), element(0x4489, &(seconds * 1e3).to_be_bytes())];
    let audio = [element(0xB5, &8000_f64.to_be_bytes()), element(0x9F, &[1]), element(0x6264, &[16])];
    let track = [
        element(0xD7, &[1]),
        element(0x83, &[2]),
        element(0x86, b"A_PCM/INT/LIT"),
        element(0xE1, &audio.concat()),
    ];
    // Track 1, at time 0, a keyframe; then 10 ms of samples.
    let block = [&[0x81, 0, 0, 0x80][..], &[0; 160]].concat();
    let segment = [
        element(0x1549_A966, &info.concat()),
        element(0x1654_AE6B, &element(0xAE, &track.concat())),
        element(0x1F43_B675, &[element(0xE7, &[0]), element(0xA3, &block)].concat()),
    ];
    [header, element(0x1853_8067, &segment.concat())].concat()
}

fn element(id: u32, content: &[u8]) -> Vec<u8> {
    let id = id.to_be_bytes().into_iter().skip_while(|&byte| byte == 0);
    let length = (0x4000 | content.len() as u16).to_be_bytes();
    id.chain(length).chain(content.iter().copied()).collect()
}
