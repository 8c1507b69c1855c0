import numpy as np
import pytest
from PIL import Image

from avtts import AvttsError, Voice


@pytest.mark.parametrize("image", [Image.new("RGB", (8, 8)), np.zeros((8, 8, 3), np.uint8)])
@pytest.mark.parametrize("option", ["face", "backdrop"])
def test_an_image_in_memory_is_refused_with_the_remedy(image, option):
    with pytest.raises(AvttsError, match="as a PNG first"):
        Voice.load().say("Hello.", **{option: image})
