"""`--sign` and `--signer`."""

import click


def _read_signers(_: click.Context, __: click.Parameter, given: str | None) -> object:
    if given is None:
        return None
    from mexican_train.referee.signing.signers import read_signers

    return read_signers(given)


sign_option = click.option("--sign", metavar="KEY", help="Sign with the SSH key in this file.")

#: The command gets `signers: Signers | None`.
signer_option = click.option(
    "--signer",
    "signers",
    metavar="PUBLIC_KEY",
    callback=_read_signers,
    help="Fail unless this SSH key signed it: a .pub file, its line, or an allowed_signers file.",
)
