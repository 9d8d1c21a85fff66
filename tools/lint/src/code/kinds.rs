//! One vocabulary for the three grammars' nodes and fields, so that like constructs share code.

macro_rules! vocabulary {
    ($(#[$doc:meta])* $type:ident: $($variant:ident = $($name:literal)|+,)+) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $type {
            Other,
            $($variant,)+
        }

        impl $type {
            pub fn named(name: &str) -> Self {
                match name {
                    $($($name)|+ => Self::$variant,)+
                    _ => Self::Other,
                }
            }
        }
    };
}

vocabulary! {
    /// What a node is. A `Wrapper` stands for its operand, and an `Inline` for its statements.
    Kind:
    Error = "ERROR",
    Skipped = "comment" | "documentation_comment" | "line_continuation" | "region_start" |
        "region_end" | "attribute_declaration" | "attribute_specifier" | "ms_declspec_modifier" |
        "attribute_target_specifier" | "array_rank_specifier" | "type_parameter_list" |
        "type_parameter_constraints_clause" | "template_parameter_list" | "lambda_capture_specifier"
        | "using_directive" | "using_declaration" | "alias_declaration" |
        "static_assert_declaration" | "enum_declaration" | "enum_definition" | "enumerator_list" |
        "delegate_declaration" | "global_attribute" | "sizeof_expression" | "decltype",
    Identifier = "identifier" | "type_identifier" | "field_identifier" | "namespace_identifier" |
        "name" | "implicit_parameter" | "getter" | "setter" | "destructor_name" | "operator_name",
    Primitive = "primitive_type" | "predefined_type" | "sized_type_specifier",
    Modifier = "modifier" | "storage_class_specifier" | "virtual_specifier" | "type_qualifier" |
        "static_keyword" | "remote_keyword" | "virtual" | "onready",
    This = "this",
    Base = "base",
    Null = "null" | "null_literal" | "default_expression",
    Bool = "true" | "false" | "boolean_literal",
    Number = "number_literal" | "integer_literal" | "real_literal" | "integer" | "float",
    Text = "string_literal" | "verbatim_string_literal" | "raw_string_literal" | "string" |
        "string_name" | "node_path",
    Texts = "concatenated_string",
    Qualified = "qualified_identifier" | "qualified_name" | "alias_qualified_name",
    Generic = "generic_name" | "template_function" | "template_method" | "template_type",
    TypeArguments = "type_argument_list" | "template_argument_list",
    Member = "member_access_expression" | "field_expression",
    Element = "element_access_expression" | "subscript_expression" | "subscript",
    Call = "call" | "call_expression" | "invocation_expression",
    Arguments = "argument_list" | "arguments" | "attribute_argument_list",
    Argument = "argument" | "attribute_argument",
    New = "new_expression" | "object_creation_expression" | "implicit_object_creation_expression" |
        "compound_literal_expression",
    Initializers = "initializer_list" | "initializer_expression",
    Assignment = "assignment" | "assignment_expression" | "augmented_assignment",
    Binary = "binary_expression" | "binary_operator",
    Unary = "unary_expression" | "unary_operator" | "prefix_unary_expression" |
        "postfix_unary_expression" | "pointer_expression" | "update_expression",
    Conditional = "conditional_expression",
    Cast = "cast_expression",
    Lambda = "lambda" | "lambda_expression" | "anonymous_method_expression",
    Wrapper = "parenthesized_expression" | "await_expression" | "co_await_expression" |
        "ref_expression" | "checked_expression" | "arrow_expression_clause" | "constant_pattern" |
        "parenthesized_pattern" | "dependent_name",
    Block = "block" | "compound_statement" | "body",
    Inline = "expression_statement" | "else_clause" | "try_statement" | "finally_clause" |
        "using_statement" | "lock_statement" | "fixed_statement" | "checked_statement" |
        "unsafe_statement" | "labeled_statement" | "attributed_statement" | "init_statement" |
        "local_declaration_statement" | "global_statement" | "co_yield_statement",
    Catch = "catch_clause",
    If = "if_statement" | "elif_clause",
    While = "while_statement" | "for_statement",
    Do = "do_statement",
    ForEach = "foreach_statement" | "for_range_loop",
    Switch = "switch_statement" | "match_statement",
    Case = "case_statement" | "switch_section" | "pattern_section",
    Break = "break_statement",
    Continue = "continue_statement",
    Goto = "goto_statement",
    Return = "return_statement" | "co_return_statement",
    Throw = "throw_statement",
    Yield = "yield_statement",
    Class = "class_specifier" | "struct_specifier" | "union_specifier" | "class_declaration" |
        "struct_declaration" | "interface_declaration" | "record_declaration" | "class_definition",
    Bases = "base_class_clause" | "base_list" | "extends_statement",
    Scope = "namespace_definition" | "namespace_declaration" | "file_scoped_namespace_declaration" |
        "declaration_list" | "linkage_specification" | "template_declaration" | "friend_declaration"
        | "type_definition" | "extension_declaration" | "extension_body",
    Function = "function_definition" | "constructor_definition" | "method_declaration" |
        "constructor_declaration" | "destructor_declaration" | "operator_declaration" |
        "conversion_operator_declaration" | "local_function_statement",
    Parameters = "parameter_list" | "parameters",
    Declaration = "declaration" | "field_declaration" | "event_field_declaration" |
        "variable_statement" | "export_variable_statement" | "onready_variable_statement" |
        "const_statement" | "signal_statement",
    Attribute = "attribute",
    Attributes = "attribute_list" | "annotations",
    Access = "access_specifier",
    Condition = "condition_clause",
    FunctionDeclarator = "function_declarator",
    InitDeclarator = "init_declarator",
    MemberInitializers = "field_initializer_list",
    InitializerPair = "initializer_pair",
    Variables = "variable_declaration",
    Declarator = "variable_declarator",
    Property = "property_declaration" | "event_declaration" | "indexer_declaration",
    Accessor = "accessor_declaration" | "get_body" | "set_body",
    ConstructorInitializer = "constructor_initializer",
    ConditionalAccess = "conditional_access_expression",
    Binding = "member_binding_expression" | "element_binding_expression",
    OutVariable = "declaration_expression",
    TypeTest = "as_expression" | "is_expression",
    PatternTest = "is_pattern_expression",
    TypeOf = "typeof_expression",
    SwitchExpression = "switch_expression",
    TypePattern = "declaration_pattern" | "type_pattern" | "recursive_pattern" | "var_pattern" |
        "pattern_binding",
    NotPattern = "negated_pattern",
    JoinedPattern = "and_pattern" | "or_pattern",
    RelationalPattern = "relational_pattern",
    Discard = "discard",
    Annotation = "annotation",
    ClassName = "class_name_statement",
    GetNode = "get_node",
    BaseCall = "base_call",
    LinkCall = "attribute_call",
    LinkElement = "attribute_subscript",
    Guard = "when_clause" | "pattern_guard",
}

vocabulary! {
    /// What a node is to its parent.
    Field:
    Accessors = "accessors",
    Alternative = "alternative",
    Arguments = "arguments",
    Body = "body",
    Condition = "condition",
    Consequence = "consequence",
    Declarator = "declarator",
    Designator = "designator",
    Extends = "extends",
    Function = "function",
    Get = "get",
    Index = "indices" | "subscript",
    Initializer = "initializer",
    Left = "left",
    Name = "name" | "field",
    Operand = "argument" | "expression",
    Operator = "operator" | "op",
    Parameters = "parameters",
    Pattern = "pattern",
    Right = "right",
    Scope = "scope" | "qualifier" | "alias",
    Set = "set",
    Setget = "setget",
    Type = "type" | "returns" | "return_type",
    Update = "update",
    Value = "value" | "default_value",
}
