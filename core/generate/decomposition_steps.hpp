#pragma once

#include "generate/steps.hpp"
