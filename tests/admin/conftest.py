import pytest

from tests.admin.staff import Staff


@pytest.fixture
def staff(shop, admin_user):
    """An administrator."""
    return Staff(admin_user)
