from typing import final

from fivesums._kernels.contents import Contents

@final
class DecayedContents(Contents): ...
