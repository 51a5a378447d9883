"""The pages' templates, in which every value is escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from ivc_tools import __version__

_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def fill(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(version=__version__, **values)
