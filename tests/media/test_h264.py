import cv2
import numpy as np

from avtts.media.h264 import PacketDecoder, PacketEncoder, Quality, frame_planes


def encode(side, count=12):
    noise = np.random.default_rng(side).integers(0, 255, (12, 8), np.uint8)
    pictures = [np.roll(cv2.resize(noise, (side, side * 3 // 2)), n, axis=1) for n in range(count)]
    encoder = PacketEncoder((side, side), Quality(4, 15, "veryfast"))
    for picture in pictures:
        encoder.add(picture)
    return pictures, encoder.finish()


def test_one_decoder_starts_at_any_key_frame_of_any_size():
    clips, decoder = {side: encode(side) for side in (32, 64)}, PacketDecoder()
    for side, key, count in [(32, 8, 2), (32, 0, 4), (64, 4, 1), (32, 4, 3), (32, 4, 1)]:
        pictures, packets = clips[side]
        for number in range(key, key + count):
            luma = frame_planes(decoder.decode(packets[number]))[0]
            assert cv2.PSNR(luma, pictures[number][:side]) > 35


def test_packets_do_not_carry_the_encoders_settings():
    assert b"x264" not in b"".join(encode(32)[1])


def test_a_damaged_packet_gives_no_frame():
    assert PacketDecoder().decode(b"\0\0\1\x65 not a picture") is None
