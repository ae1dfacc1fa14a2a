/* WebRTC ignores the CSP. This is for browsers without Connection-Allowlist, and does not reach a nested frame. */
delete window.RTCPeerConnection;
delete window.webkitRTCPeerConnection;
