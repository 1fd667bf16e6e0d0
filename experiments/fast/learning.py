from peaslab.common import NotExactError


def compiled_training(*arguments):
    raise NotExactError("")
