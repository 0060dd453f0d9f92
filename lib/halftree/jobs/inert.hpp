// Text that is safe to show on a terminal, whoever wrote it.
#pragma once

#include <string>
#include <string_view>

namespace halftree::jobs {

/// `text`, with \xNN for each byte of what a terminal would act on (C0, C1, DEL, and the controls
/// of writing direction) and of what is not UTF-8. The ASCII characters in `spared` stay.
std::string inert(std::string_view text, std::string_view spared = {});

}  // namespace halftree::jobs
