from tests.ui.pages import viewer

__all__ = ["viewer"]
