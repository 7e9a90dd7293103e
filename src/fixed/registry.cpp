#include "fixed/registry.h"

#include <algorithm>
#include <mutex>

#include "fixed/handlers/families.h"
#include "support/strings.h"

namespace onnxkit::fixed {
namespace {

struct RegisteredHandlers {
  std::mutex mutex;
  HandlerTable table;
};

// It is never destroyed, since a handler may belong to an interpreter that has ended by then.
RegisteredHandlers& registered_handlers() {
  static auto* const kHandlers = new RegisteredHandlers;
  return *kHandlers;
}

void insert_handler(HandlerTable& table, Handler handler) {
  if (!handler.lower) {
    throw ArgumentError(
        strformat("the handler of {} has no lowering", quote(onnxkit::to_string(handler.op))));
  }
  const OpId op = handler.op;
  table.insert_or_assign(op, std::move(handler));
}

}  // namespace

HandlerTable handler_table(const std::vector<Handler>& own) {
  std::vector<Handler> handlers;
  add_elementwise_handlers(handlers);
  add_linear_handlers(handlers);
  add_movement_handlers(handlers);
  add_nonlinear_handlers(handlers);
  {
    const std::scoped_lock lock(registered_handlers().mutex);
    for (const auto& [op, handler] : registered_handlers().table) handlers.push_back(handler);
  }
  handlers.insert(handlers.end(), own.begin(), own.end());
  HandlerTable table;
  for (Handler& handler : handlers) insert_handler(table, std::move(handler));
  return table;
}

void register_handler(Handler handler) {
  const std::scoped_lock lock(registered_handlers().mutex);
  insert_handler(registered_handlers().table, std::move(handler));
}

bool unregister_handler(OpId op) {
  const std::scoped_lock lock(registered_handlers().mutex);
  return registered_handlers().table.erase(op) > 0;
}

std::vector<OpId> supported_operators() {
  std::vector<OpId> operators;
  for (const auto& [op, handler] : handler_table()) operators.push_back(op);
  std::ranges::sort(operators, {}, [](OpId op) { return onnxkit::to_string(op); });
  return operators;
}

}  // namespace onnxkit::fixed
