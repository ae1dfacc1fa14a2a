title: Feature explainer
description: Eighteen calm, editorial seconds that walk through three features, each with an animated picture.
