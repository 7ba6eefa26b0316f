"""The Chinese words that the rules for statements know."""

from latewood.language.statements.rules import either, meanings

KIN = meanings("""
    mother: 妈妈 母亲 老妈 妈; father: 爸爸 父亲 老爸 爸; sister: 姐姐 妹妹 姐 妹; brother: 哥哥 弟弟 哥 弟; son: 儿子;
    daughter: 女儿 闺女; child: 孩子 宝宝; grandmother: 奶奶 外婆 姥姥; grandfather: 爷爷 外公 姥爷;
    grandchild: 孙子 孙女 外孙; aunt: 阿姨 姑姑 小姨; uncle: 叔叔 舅舅; cousin: 表哥 表姐 表弟 表妹 堂哥 堂姐 堂弟 堂妹;
    niece: 侄女 外甥女; nephew: 侄子 外甥; friend: 最好的朋友 好朋友 朋友 好友 闺蜜 发小 哥们; colleague: 同事;
    roommate: 室友 舍友; neighbour: 邻居; boss: 老板 领导 上司 主管;
    partner: 老婆 老公 妻子 丈夫 太太 先生 爱人 媳妇 女朋友 男朋友 女友 男友 对象 未婚妻 未婚夫
""")
RELATIVE = either(" ".join(KIN))
