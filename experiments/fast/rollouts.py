from peaslab.common import NotExactError


def compiled_rollouts(*arguments):
    raise NotExactError("")
