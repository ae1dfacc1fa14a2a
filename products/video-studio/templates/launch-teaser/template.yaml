title: Launch teaser
description: Eight seconds in which an eclipse breaks into your tagline and settles on your brand.
