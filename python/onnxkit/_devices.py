"""How a model is spread over devices."""


class NodeDevices:
    """The part of Node that deals with devices."""


class ModelDevices:
    """The part of Model that deals with devices."""
