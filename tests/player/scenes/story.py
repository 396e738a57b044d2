"""A film with two captions that contain markup characters."""


def film(stage):
    stage.caption("First <b>this</b> & that")
    stage.caption("Then $x$ --> y")
