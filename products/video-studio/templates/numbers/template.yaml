title: Numbers
description: Twelve poster-bold seconds that count up three of your figures and end on a recap with your brand.
