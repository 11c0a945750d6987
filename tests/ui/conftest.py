from tests.support.pages import viewer

__all__ = ["viewer"]
